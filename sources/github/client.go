// Package github is sentinel's client. It owns everything about talking to
// GitHub: credentials, conditional reads, rate limits, pacing, paging, and
// writes that are safe to repeat. It must not know about signals, attempts or
// the ledger.
package github

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Client talks to one repository. It is safe for concurrent use.
type Client struct {
	account   *Account
	api       *gh.Client
	transport *transport

	mu          sync.Mutex
	owner, repo string               // they follow a rename
	lacking     map[string]time.Time // when each action was found unsupported
}

func newClient(a *Account, owner, repo string) *Client {
	c := &Client{account: a, owner: owner, repo: repo, lacking: map[string]time.Time{}}
	var signer credential = fixedToken(a.token)
	if a.app != nil {
		signer = &installation{app: a.app, names: c.names}
	}
	c.transport = newTransport(a.gate, signer)
	c.api = c.transport.client(c.checkRedirect)
	return c
}

// Token is for git. An app's lasts an hour, so ask just before each use.
func (c *Client) Token(ctx context.Context) (string, error) { return c.transport.credential.token(ctx) }

// Address is the repository's URL in the API, under the name last seen.
func (c *Client) Address() string { return c.api.BaseURL.String() + c.path("") }

// Name is owner/name, as last seen.
func (c *Client) Name() string {
	owner, repo := c.names()
	return owner + "/" + repo
}

func (c *Client) names() (owner, repo string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.owner, c.repo
}

// path gives the relative URL of something in the repository.
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.Name() + fmt.Sprintf(format, args...)
}

// get decodes one resource. go-github's own methods are used where its types
// hold all that is needed and no paging is involved.
func get[T any](ctx context.Context, c *Client, path string, header http.Header) (T, *gh.Response, error) {
	var value T
	req, err := c.api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return value, nil, err
	}
	for name := range header {
		req.Header.Set(name, header.Get(name))
	}
	resp, err := c.api.Do(ctx, req, &value)
	return value, resp, err
}
