package labels

import (
	"context"
	"errors"
	"math"
	"slices"

	"sentinel/sources/github"
)

const (
	maxFeedPages = 10
	// worthPaging is how many trigger events a page must hold for a first poll
	// to read the next. Below that, reading issues one by one is as cheap.
	worthPaging = 10
)

// feedCursor is how far the repository's event feed has been read.
type feedCursor struct {
	ETag    string `json:"etag,omitempty"`
	Last    int64  `json:"last,omitempty"`
	Missing bool   `json:"missing,omitempty"`
}

// feed is the recent events of all issues. It shows a label that was removed
// and applied again even when the issue looks the same, and it answers for a
// hundred issues in one request. A poll works without it.
type feed struct {
	// With neither of these set, it failed this time.
	working, missing bool
	recent           map[int][]github.FeedEvent // newest first
}

func (p *poll) readFeed(ctx context.Context) feed {
	old := p.cache.Feed
	if old.Missing {
		return feed{missing: true}
	}
	f := feed{working: true, recent: map[int][]github.FeedEvent{}}
	newest, oldest, pages, shifted := old.Last, int64(math.MaxInt64), 0, false
	etag, complete, err := p.client.Feed(ctx, old.ETag, func(page []github.FeedEvent) bool {
		triggers := 0
		for _, e := range page {
			// A repeat means that events came in above the first page, so
			// what follows may no longer be an issue's latest.
			shifted = shifted || e.ID >= oldest
			if !shifted {
				f.recent[e.Issue.Number] = append(f.recent[e.Issue.Number], e)
			}
			newest, oldest = max(newest, e.ID), min(oldest, e.ID)
			if label := p.configured(e.Label); label != "" && e.Kind == github.Labeled {
				triggers++
				if id, ok := p.cache.Settled[e.Issue.Number].Events[label]; ok && e.ID > id {
					delete(p.cache.Settled, e.Issue.Number)
				}
			}
		}
		pages++
		return pages < maxFeedPages && oldest > old.Last && (old.Last > 0 || triggers >= worthPaging)
	})
	if err != nil {
		return feed{missing: errors.Is(err, github.ErrNoFeed)}
	}
	if !complete && oldest > old.Last {
		clear(p.cache.Settled) // anything may have happened in the gap
	}
	p.cache.Feed = feedCursor{ETag: etag, Last: newest}
	return f
}

// labelled is the id of the latest event that put a trigger label on an issue,
// or 0 if that is further back than the feed was read.
func (p *poll) labelled(issue int) int64 {
	for _, e := range p.feed.recent[issue] {
		if e.Kind == github.Labeled && p.configured(e.Label) != "" {
			return e.ID
		}
	}
	return 0
}

// history gives the end of an issue's history, oldest first, if the feed saw
// the issue as it is and reaches back to where each of labels was applied.
func (f feed) history(issue github.Issue, labels []string) ([]github.Event, bool) {
	var events []github.Event
	for _, e := range slices.Backward(f.recent[issue.Number]) {
		if e.Issue.Title != issue.Title || !e.Issue.Updated.Equal(issue.Updated) {
			return nil, false
		}
		events = append(events, e.Event)
	}
	return events, !slices.ContainsFunc(labels, func(l string) bool { return lastChange(events, l).Kind != github.Labeled })
}
