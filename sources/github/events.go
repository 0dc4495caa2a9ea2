package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// The kinds of Event that sentinel reads.
const (
	Labeled   = "labeled"
	Unlabeled = "unlabeled"
	Renamed   = "renamed"
)

// Event is an entry in an issue's history.
type Event struct {
	ID   int64
	Kind string
	At   time.Time
	// Actor is empty for a deleted account.
	Actor string
	// Label is the label's name at that time; Title is what a rename led to.
	Label, Title string
}

func newEvent(e *gh.IssueEvent) Event {
	return Event{
		ID: e.GetID(), Kind: e.GetEvent(), At: e.GetCreatedAt().Time, Actor: e.GetActor().GetLogin(),
		Label: e.GetLabel().GetName(), Title: e.GetRename().GetTo(),
	}
}

// Events reads an issue's history, oldest first.
func (c *Client) Events(ctx context.Context, issue int) ([]Event, error) {
	raw, err := walkArray[*gh.IssueEvent](ctx, c, c.path("/issues/%d/events?%s", issue, listQuery()), nil)
	if err != nil {
		return nil, failed(fmt.Sprintf("read the events of issue %d", issue), c.confirmMissing(ctx, err))
	}
	events := make([]Event, len(raw))
	for i, e := range raw {
		events[i] = newEvent(e)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	return events, nil
}

// ErrNoFeed means that the server has no usable list of all issues' events.
var ErrNoFeed = errors.New("the server does not list the repository's issue events")

// FeedEvent is an event together with its issue as it is now.
type FeedEvent struct {
	Event
	Issue Issue
}

// Feed reads the events of all issues, newest first, and hands each page to
// more until that returns false. It returns the first page's ETag, and does
// not call more if that is still etag. The result complete is true when no
// older events are left.
func (c *Client) Feed(ctx context.Context, etag string, more func([]FeedEvent) bool) (newETag string, complete bool, err error) {
	const action = "read the repository's issue events"
	raw, resp, err := revalidate[[]*gh.IssueEvent](ctx, c, c.path("/issues/events?%s", listQuery()), etag)
	if unavailable(err) {
		return "", false, ErrNoFeed
	}
	if err == nil && resp == nil {
		return etag, true, nil
	}
	if err == nil {
		newETag = resp.Header.Get("ETag")
	}
	for err == nil {
		page, ok := feedPage(raw)
		if !ok {
			return "", false, ErrNoFeed
		}
		var next string
		if next, err = c.nextLink(resp); err != nil {
			break
		}
		if !more(page) || next == "" {
			return newETag, next == "", nil
		}
		raw, resp, err = revalidate[[]*gh.IssueEvent](ctx, c, next, "")
	}
	return "", false, failed(action, err)
}

// feedPage insists on newest first: only then do the first pages hold the
// latest events of every issue that they mention.
func feedPage(raw []*gh.IssueEvent) (page []FeedEvent, ok bool) {
	for _, e := range raw {
		if issue, err := newIssue(e.GetIssue()); err == nil {
			page = append(page, FeedEvent{newEvent(e), issue})
		}
	}
	if len(page) == 0 {
		return nil, len(raw) == 0
	}
	ascending := page[0].ID < page[len(page)-1].ID
	slices.SortStableFunc(page, func(a, b FeedEvent) int { return cmp.Compare(b.ID, a.ID) })
	return page, !ascending
}
