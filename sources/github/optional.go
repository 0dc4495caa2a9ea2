package github

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// ErrUnsupported means that the server lacks an endpoint, or that the
// repository has the feature turned off.
var ErrUnsupported = errors.New("the server does not offer this")

// askAgain is how long that is believed. Each 404 costs quota.
const askAgain = 10 * time.Minute

// optional runs read, a use of an endpoint that a server may lack.
func (c *Client) optional(ctx context.Context, action string, read func() error) error {
	c.mu.Lock()
	found := c.lacking[action]
	c.mu.Unlock()
	if time.Since(found) < askAgain {
		return ErrUnsupported
	}
	err := read()
	if err == nil {
		return nil
	}
	// A 403 is a missing permission, of which the operator must hear.
	lacks := unavailable(err) && status(err) != http.StatusForbidden && status(err) != http.StatusNotFound
	if err = c.confirmMissing(ctx, err); !lacks && !errors.Is(err, ErrNotFound) {
		return failed(action, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lacking[action] = time.Now()
	return ErrUnsupported
}
