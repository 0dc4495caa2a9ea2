package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"sentinel/internal/text"
)

const (
	// maxBodyBytes keeps a body and its marker under GitHub's 65,536 characters.
	maxBodyBytes = 60_000
	markerOpen   = "<!-- sentinel:"
	markerClose  = " -->"
)

// Comment is a comment on an issue.
type Comment struct {
	ID int64
	// Issue is set only by CommentsAfter.
	Issue            int
	Author, Body     string
	Created, Updated time.Time
	// Report is true when it ends in a marker, as sentinel's own comments do.
	// Anyone can write one, so this is a reason to ignore it, never to trust it.
	Report bool
}

func newComment(r *gh.IssueComment) Comment {
	return Comment{
		ID: r.GetID(), Author: r.GetUser().GetLogin(), Body: r.GetBody(),
		Created: r.GetCreatedAt().Time, Updated: cmp.Or(r.GetUpdatedAt(), r.GetCreatedAt()).Time,
		Report: strings.HasPrefix(lastLine(r.GetBody()), markerOpen),
	}
}

// Comments reads an issue's comments, oldest first.
func (c *Client) Comments(ctx context.Context, issue int) ([]Comment, error) {
	raw, err := c.comments(ctx, issue, nil)
	if err != nil {
		return nil, failed(fmt.Sprintf("read the comments of issue %d", issue), err)
	}
	comments := make([]Comment, len(raw))
	for i, r := range raw {
		comments[i] = newComment(r)
	}
	return comments, nil
}

func (c *Client) comments(ctx context.Context, issue int, header http.Header) ([]*gh.IssueComment, error) {
	raw, err := walkArray[*gh.IssueComment](ctx, c, c.path("/issues/%d/comments?%s", issue, listQuery()), header)
	return raw, c.confirmMissing(ctx, err)
}

// React puts the eyes reaction on an issue. GitHub keeps one per account, so
// it may be repeated.
func (c *Client) React(ctx context.Context, issue int) error {
	owner, repo := c.names()
	reaction, _, err := c.api.Reactions.CreateIssueReaction(ctx, owner, repo, issue, "eyes")
	if err != nil {
		return failed(fmt.Sprintf("react to issue %d", issue), c.confirmMissing(ctx, err))
	}
	c.account.learnLogin(reaction.GetUser().GetLogin())
	return nil
}

// EnsureComment posts body on an issue or pull request, with marker hidden in
// its last line, unless sentinel has already posted that marker there. It
// returns the comment's URL, and may be repeated.
func (c *Client) EnsureComment(ctx context.Context, issue int, marker, body string) (string, error) {
	action := fmt.Sprintf("comment on issue %d", issue)
	body = fitBody(body) + "\n\n" + markerOpen + url.PathEscape(marker) + markerClose
	posted, err := c.findComment(ctx, issue, body)
	if err != nil {
		return "", failed(action, err)
	}
	if posted != nil {
		return posted.GetHTMLURL(), nil
	}
	owner, repo := c.names()
	posted, _, err = c.api.Issues.CreateComment(ctx, owner, repo, issue, &gh.IssueComment{Body: &body})
	if err != nil {
		return "", failed(action, c.confirmMissing(ctx, err))
	}
	c.account.learnLogin(posted.GetUser().GetLogin())
	return posted.GetHTMLURL(), nil
}

// findComment looks for sentinel's own comment with body's marker. Only the
// last line counts, since the rest quotes agents and issues.
func (c *Client) findComment(ctx context.Context, issue int, body string) (*gh.IssueComment, error) {
	comments, err := c.comments(ctx, issue, uncached())
	if err != nil {
		return nil, err
	}
	for _, comment := range comments {
		if lastLine(comment.GetBody()) != lastLine(body) {
			continue
		}
		if own, err := c.wrote(ctx, comment, body); own || err != nil {
			return comment, err
		}
	}
	return nil, nil
}

func fitBody(body string) string {
	const notice = "\n\n… cut to fit GitHub's size limit."
	body = strings.ToValidUTF8(body, "\uFFFD")
	if len(body) > maxBodyBytes {
		return text.Cut(body, maxBodyBytes-len(notice)) + notice
	}
	return body
}

func lastLine(s string) string {
	s = strings.TrimSpace(s)
	return s[strings.LastIndexByte(s, '\n')+1:]
}
