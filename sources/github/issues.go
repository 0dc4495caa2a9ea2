package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Issue is an issue, or a pull request seen as one.
type Issue struct {
	Number             int
	Title, Body        string
	Author, URL        string
	Labels             []string
	Open, IsPull       bool
	CreatedAt, Updated time.Time
	// Uncommented is true when GitHub says that there are no comments.
	Uncommented bool
}

// HasLabel compares as GitHub does, without regard to case.
func (i Issue) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, name) })
}

func newIssue(i *gh.Issue) (Issue, error) {
	if i.GetNumber() == 0 {
		return Issue{}, errors.New("GitHub's reply is not an issue")
	}
	issue := Issue{
		Number: i.GetNumber(), Title: i.GetTitle(), Body: i.GetBody(),
		Author: i.GetUser().GetLogin(), URL: i.GetHTMLURL(),
		Open: i.GetState() != "closed", IsPull: i.IsPullRequest(),
		CreatedAt: i.GetCreatedAt().Time, Updated: i.GetUpdatedAt().Time,
		Uncommented: i.Comments != nil && *i.Comments == 0,
	}
	for _, l := range i.Labels {
		issue.Labels = append(issue.Labels, l.GetName())
	}
	return issue, nil
}

// Issue reads one issue. For one that is no longer there, the error wraps
// ErrNotFound, ErrDeleted or ErrTransferred.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	action := fmt.Sprintf("read issue %d", number)
	owner, repo := c.names()
	raw, _, err := c.api.Issues.Get(ctx, owner, repo, number)
	if err != nil {
		return Issue{}, failed(action, c.confirmMissing(ctx, err))
	}
	issue, err := newIssue(raw)
	if err != nil {
		return Issue{}, failed(action, err)
	}
	return issue, nil
}
