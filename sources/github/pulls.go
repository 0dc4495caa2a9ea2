package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"sentinel/internal/text"
)

const maxTitleBytes = 256

// PullSpec describes a pull request between two of the repository's branches.
type PullSpec struct {
	Head, Base  string
	Title, Body string
	// Commit is the commit that was pushed to Head.
	Commit string
}

// Pull is the state of a pull request.
type Pull struct {
	Number  int
	URL     string
	HeadSHA string
	// Draft is false from the start where the repository has no drafts.
	Draft bool
	// Closed is true for a merged one too.
	Closed, Merged bool
	// Conflict is false until GitHub has worked it out, which only Client.Pull
	// makes it do.
	Conflict bool
}

func newPull(p *gh.PullRequest) Pull {
	return Pull{
		Number: p.GetNumber(), URL: p.GetHTMLURL(), HeadSHA: p.GetHead().GetSHA(), Draft: p.GetDraft(),
		Closed: p.GetState() == "closed", Merged: p.GetMerged() || p.MergedAt != nil,
		Conflict: p.GetMergeableState() == "dirty" || p.Mergeable != nil && !*p.Mergeable,
	}
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	owner, repo := c.names()
	p, _, err := c.api.PullRequests.Get(ctx, owner, repo, number)
	if err != nil {
		return Pull{}, failed(fmt.Sprintf("read pull request %d", number), c.confirmMissing(ctx, err))
	}
	return newPull(p), nil
}

// OpenPull finds the open pull request from a branch.
func (c *Client) OpenPull(ctx context.Context, head string) (Pull, bool, error) {
	p, err := c.findPull(ctx, head, "")
	if err != nil {
		return Pull{}, false, failed("find the pull request from "+head, err)
	}
	if p == nil {
		return Pull{}, false, nil
	}
	return newPull(p), true, nil
}

// EnsurePull opens a pull request, as a draft where the repository allows, or
// brings the text of the branch's open one up to date. It may be repeated.
func (c *Client) EnsurePull(ctx context.Context, spec PullSpec) (Pull, error) {
	spec.Title, spec.Body = strings.TrimSpace(text.Cut(text.Line(spec.Title), maxTitleBytes)), fitBody(spec.Body)
	p, err := c.findPull(ctx, spec.Head, spec.Commit)
	switch {
	case err != nil:
	case p == nil:
		p, err = c.createPull(ctx, spec)
	case p.GetState() != "closed" && (p.GetTitle() != spec.Title || p.GetBody() != spec.Body):
		err = c.updatePull(ctx, p.GetNumber(), spec)
	}
	if err != nil {
		return Pull{}, failed("open a pull request from "+spec.Head, c.confirmMissing(ctx, err))
	}
	return newPull(p), nil
}

// findPull prefers the branch's open pull request. A closed one belongs to an
// earlier round, unless it ends at commit: then an earlier call opened it, lost
// the reply, and someone has closed it since.
func (c *Client) findPull(ctx context.Context, head, commit string) (*gh.PullRequest, error) {
	owner, _ := c.names()
	pulls, err := walkArray[*gh.PullRequest](ctx, c, c.path("/pulls?%s", listQuery("head", owner+":"+head, "state", "all")), nil)
	if err != nil {
		return nil, err
	}
	if now, _ := c.names(); now != owner {
		return c.findPull(ctx, head, commit) // the filter named the previous owner
	}
	var closed *gh.PullRequest
	for _, p := range pulls {
		switch {
		case p.GetHead().GetRef() != head || c.fromFork(p):
		case p.GetState() != "closed":
			return p, nil
		case commit != "" && p.GetHead().GetSHA() == commit:
			closed = p
		}
	}
	return closed, nil
}

func (c *Client) fromFork(p *gh.PullRequest) bool {
	name := p.GetHead().GetRepo().GetFullName()
	return name != "" && !strings.EqualFold(name, c.Name())
}

func (c *Client) createPull(ctx context.Context, spec PullSpec) (*gh.PullRequest, error) {
	owner, repo := c.names()
	want := &gh.NewPullRequest{Head: &spec.Head, Base: &spec.Base, Title: &spec.Title, Body: &spec.Body, Draft: new(true)}
	p, _, err := c.api.PullRequests.Create(ctx, owner, repo, want)
	if rejected(err, "draft pull", "drafts", "draft is") {
		want.Draft = new(false)
		p, _, err = c.api.PullRequests.Create(ctx, owner, repo, want)
	}
	if rejected(err, "already exists") {
		if p, err = c.findPull(ctx, spec.Head, spec.Commit); p == nil && err == nil {
			err = errors.New("GitHub says that one exists, but does not list it yet")
		}
	}
	return p, err
}

func (c *Client) updatePull(ctx context.Context, number int, spec PullSpec) error {
	owner, repo := c.names()
	_, _, err := c.api.PullRequests.Edit(ctx, owner, repo, number, &gh.PullRequest{Title: &spec.Title, Body: &spec.Body})
	if Permanent(c.confirmMissing(ctx, err)) {
		return nil // the pull request is there, and the work is on it
	}
	return err
}

func rejected(err error, reasons ...string) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.code == http.StatusUnprocessableEntity && mentions(e.message, reasons...)
}
