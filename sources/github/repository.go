package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Repository identifies the repository. Only ID survives a rename.
type Repository struct {
	ID            int64
	FullName      string
	DefaultBranch string
	// CloneURL is the HTTPS address.
	CloneURL string
	// CanPush is false only when GitHub says so of a person. It says nothing
	// reliable about an app, nor about the scopes of a token.
	CanPush bool
}

// Repository reads the repository, and adopts its new name if it has moved.
func (c *Client) Repository(ctx context.Context) (Repository, error) {
	owner, name := c.names()
	repo, resp, err := c.api.Repositories.Get(ctx, owner, name)
	if status(err) == http.StatusNotFound {
		err = errNoRepository
	}
	if err != nil {
		return Repository{}, failed("read "+owner+"/"+name, err)
	}
	redirected := resp.Request.Response != nil
	if owner, name, ok := strings.Cut(repo.GetFullName(), "/"); ok && redirected {
		c.mu.Lock()
		c.owner, c.repo = owner, name
		c.mu.Unlock()
	}
	push, told := repo.Permissions["push"]
	return Repository{
		ID: repo.GetID(), FullName: repo.GetFullName(), DefaultBranch: repo.GetDefaultBranch(), CloneURL: repo.GetCloneURL(),
		CanPush: push || !told || c.account.app != nil,
	}, nil
}

// checkRedirect follows a renamed repository and nothing else. A transferred
// issue redirects in the same way, and following that would post a report to
// a repository with other readers.
func (c *Client) checkRedirect(req *http.Request, via []*http.Request) error {
	first := strings.TrimPrefix(via[0].URL.Path, c.api.BaseURL.Path)
	switch {
	case isLog(via[0]):
		return http.ErrUseLastResponse
	case !c.transport.isAPI(req.URL):
		return fmt.Errorf("GitHub redirects to another host, %s; check GITHUB_API_URL", req.URL.Host)
	case len(via) > 3:
		return errors.New("GitHub redirects in a loop")
	case strings.Count(first, "/") <= 2:
		return nil // the repository itself, or something outside it
	}
	repo, err := c.Repository(req.Context())
	if err != nil {
		return err
	}
	target := strings.ToLower(strings.TrimPrefix(req.URL.Path, c.api.BaseURL.Path))
	if strings.HasPrefix(target, fmt.Sprintf("repositories/%d/", repo.ID)) ||
		strings.HasPrefix(target, "repos/"+strings.ToLower(repo.FullName)+"/") {
		return nil
	}
	return ErrTransferred
}

// confirmMissing turns a 404 into ErrNotFound, provided that the repository is
// still visible. GitHub also answers 404 when a token has lost access, which
// is an outage and says nothing about the thing asked for.
func (c *Client) confirmMissing(ctx context.Context, err error) error {
	if status(err) != http.StatusNotFound {
		return err
	}
	if _, err := c.Repository(ctx); err != nil {
		return err
	}
	return ErrNotFound
}
