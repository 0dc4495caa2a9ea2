// Package labels turns labels on GitHub issues into triggers. It owns the
// poll, and which label event starts a round. It must not know what becomes of
// a trigger, nor when to poll.
package labels

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/approval"
	"sentinel/sources/github"
)

// sweepEvery is how often a poll distrusts its ETags.
const sweepEvery = time.Hour

// Options configure a Source.
type Options struct {
	Labels []string
	Trust  config.Trust
	// CacheFile keeps idle polls free across restarts. It may be lost at any
	// time, and "" does without one.
	CacheFile string
	// Known gives the EventID last recorded for a key, or 0. Only newer label
	// events are emitted, so it must not count a trigger that is Waiting. Poll
	// calls it from its own goroutine, for every labelled issue.
	Known func(sources.Key) (eventID int64)
}

// Source watches one repository's trigger labels.
type Source struct {
	client *github.Client
	Options

	mu    sync.Mutex // one poll at a time
	cache *cache
	swept time.Time
}

// New reads the cache and sends nothing.
func New(client *github.Client, o Options) *Source {
	if o.Known == nil {
		o.Known = func(sources.Key) int64 { return 0 }
	}
	return &Source{client: client, Options: o, cache: loadCache(o.CacheFile, client.Address(), o.Labels), swept: time.Now()}
}

// Poll emits what has changed: first the active keys that are gone, then new
// triggers in pieces, oldest first, with all of an issue's together.
// emit must return only once its batch is durable. After an error, what was
// emitted stands, and the next poll finds the rest.
func (s *Source) Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.cache.save(s.client.Address()) }()
	if time.Since(s.swept) > sweepEvery {
		s.cache.distrust()
		s.swept = time.Now()
	}

	p := &poll{Source: s, checker: approval.NewChecker(s.client, s.Trust), issues: map[int]github.Issue{}}
	if err := p.survey(ctx); err != nil {
		return err
	}
	gone, goneErr := p.gone(ctx, active)
	if len(gone) > 0 {
		if err := emit(sources.Batch{Gone: gone}); err != nil {
			return err
		}
	}
	return errors.Join(goneErr, p.inspect(ctx, p.unsettled(), emit))
}

// poll is what one Poll has learnt.
type poll struct {
	*Source
	checker *approval.Checker
	// versions has every labelled issue, and issues those whose page changed.
	versions map[int]string
	issues   map[int]github.Issue
	feed     feed
}

// survey reads the label lists and the feed, all at once.
func (p *poll) survey(ctx context.Context) error {
	p.reopenPages()
	lists := make([]github.Labelled, len(p.Labels))
	errs := make([]error, len(p.Labels))
	var g errgroup.Group
	for i, label := range p.Labels {
		g.Go(func() error {
			lists[i], errs[i] = p.client.Labelled(ctx, label, p.cache.Listings[label])
			return errs[i]
		})
	}
	p.feed = p.readFeed(ctx)
	err := g.Wait()
	for i, label := range p.Labels {
		if github.Permanent(errs[i]) {
			delete(p.cache.Listings, label) // a remembered cursor has expired
		}
	}
	if err != nil {
		return err
	}

	// Only now is a 404 for the feed known not to mean lost access.
	p.cache.Feed.Missing = p.feed.missing
	for i, list := range lists {
		p.cache.Listings[p.Labels[i]] = list.Listing
		for n, issue := range list.Issues {
			if !issue.Updated.Before(p.issues[n].Updated) {
				p.issues[n] = issue
			}
		}
		if !p.feed.working {
			for _, n := range list.Suspect {
				delete(p.cache.Settled, n)
			}
		}
	}
	p.versions = p.cache.versions(p.Labels)
	maps.DeleteFunc(p.cache.Settled, func(n int, _ settled) bool { return p.versions[n] == "" })
	return nil
}

// reopenPages drops the ETag of each page with several issues left over from
// an earlier poll, since one read of the page is cheaper than one of each.
func (p *poll) reopenPages() {
	const several = 3
	p.versions = p.cache.versions(p.Labels)
	for _, listing := range p.cache.Listings {
		for i, page := range listing {
			left := slices.DeleteFunc(slices.Collect(maps.Keys(page.Versions)), p.isSettled)
			if len(left) >= several {
				listing[i].ETag = ""
			}
		}
	}
}

// unsettled lists the issues whose events must be read: in the order in which
// they were labelled as far as the feed shows it, and otherwise by age.
func (p *poll) unsettled() []int {
	issues := slices.DeleteFunc(slices.Collect(maps.Keys(p.versions)), p.isSettled)
	slices.SortFunc(issues, func(a, b int) int { return cmp.Or(cmp.Compare(p.labelled(a), p.labelled(b)), a-b) })
	return issues
}

// isSettled also asks the ledger, which may have been replaced by an older one.
func (p *poll) isSettled(issue int) bool {
	s, ok := p.cache.Settled[issue]
	for label, id := range s.Events {
		ok = ok && p.Known(sources.Key{Issue: issue, Label: label}) >= id
	}
	return ok && s.Version == p.versions[issue]
}

// configured gives a label's spelling in the configuration, or "".
func (s *Source) configured(name string) string {
	for _, label := range s.Labels {
		if strings.EqualFold(label, name) {
			return label
		}
	}
	return ""
}
