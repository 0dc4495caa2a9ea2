package github

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
)

// Role is a level of access to the repository. Higher ones include lower ones.
type Role int

const (
	Reader Role = iota // or no access at all
	Triager
	Writer
)

// Roles asks GitHub about each account once. It is meant for one poll, so that
// granted or withdrawn access counts from the next.
type Roles struct {
	client *Client
	mu     sync.Mutex
	asked  map[string]func() (Role, error)
}

// Roles returns a memory of roles that is still empty.
func (c *Client) Roles() *Roles {
	return &Roles{client: c, asked: map[string]func() (Role, error){}}
}

// Of is safe for concurrent use. A deleted or unknown account is a Reader.
func (r *Roles) Of(ctx context.Context, login string) (Role, error) {
	if login == "" {
		return Reader, nil
	}
	key := strings.ToLower(login)
	r.mu.Lock()
	ask := r.asked[key]
	if ask == nil {
		ask = sync.OnceValues(func() (Role, error) { return r.client.role(ctx, login) })
		r.asked[key] = ask
	}
	r.mu.Unlock()
	return ask()
}

// permission stands in for go-github's type, which drops role_name.
type permission struct {
	Permission string `json:"permission"`
	RoleName   string `json:"role_name"`
	User       struct {
		Permissions struct{ Triage bool }
	} `json:"user"`
}

func (c *Client) role(ctx context.Context, login string) (Role, error) {
	p, _, err := get[permission](ctx, c, c.path("/collaborators/%s/permission", url.PathEscape(login)), nil)
	if err == nil && p.Permission == "" {
		err = errors.New("GitHub's reply names no permission")
	}
	switch err = c.confirmMissing(ctx, err); {
	case errors.Is(err, ErrNotFound):
		return Reader, nil
	case err != nil:
		return Reader, failed("check the access of "+login, err)
	case p.Permission == "admin" || p.Permission == "maintain" || p.Permission == "write":
		return Writer, nil
	case p.RoleName == "triage" || p.User.Permissions.Triage:
		return Triager, nil
	}
	return Reader, nil
}
