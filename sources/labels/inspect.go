package labels

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sentinel/sources"
	"sentinel/sources/github"
)

// The first piece is what one round of reads can cover, so that work starts
// early. Later ones grow, so that they need few queries.
const (
	firstPiece = github.MaxReads
	maxPiece   = 50
)

// candidate is a labelled issue on its way through a poll.
type candidate struct {
	github.Issue
	// labels are the trigger labels on it, and events enough of its history to
	// hold the last change of each.
	labels []string
	events []github.Event
	// applied has the label event of each, and fresh those labels whose event
	// the ledger has not seen.
	applied map[string]int64
	fresh   []string
	// unclear is set when it must be looked at again by the next poll.
	unclear bool

	edited   func() (github.Edited, error)
	comments func() ([]github.Comment, error)
	triggers []sources.Trigger
}

// inspect reads the issues' events and emits the triggers that are new. One
// issue that cannot be read holds up no other.
func (p *poll) inspect(ctx context.Context, issues []int, emit func(sources.Batch) error) error {
	var firstErr error
	for size := firstPiece; len(issues) > 0; size = min(2*size, maxPiece) {
		piece := make([]candidate, min(size, len(issues)))
		for i := range piece {
			piece[i].Number = issues[i]
		}
		issues = issues[len(piece):]

		errs := each(piece, func(c *candidate) error { return p.load(ctx, c) })
		firstErr = cmp.Or(firstErr, cmp.Or(errs...))
		triggers := p.vet(ctx, p.freshOnes(piece))
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(triggers) > 0 {
			if err := emit(sources.Batch{Triggers: triggers}); err != nil {
				return err
			}
		}
		if !p.settle(piece) && len(issues) > 0 {
			// In an outage, do not sit through the timeouts of all the rest.
			if _, err := p.client.Repository(ctx); err != nil {
				return cmp.Or(firstErr, err)
			}
		}
	}
	return firstErr
}

// load reads c's issue and events, unless the poll already has them.
func (p *poll) load(ctx context.Context, c *candidate) (err error) {
	issue, ok := p.issues[c.Number]
	if !ok {
		issue, err = p.client.Issue(ctx, c.Number)
	}
	// The issue's own labels count, not the lists it was found in, so that two
	// labels applied together are seen together.
	labels := slices.DeleteFunc(slices.Clone(p.Labels), func(l string) bool { return !issue.Open || !issue.HasLabel(l) })
	events, ok := p.feed.history(issue, labels)
	if err == nil && !ok {
		events, err = p.client.Events(ctx, c.Number)
	}
	if c.unclear = err != nil || len(labels) == 0; !c.unclear {
		c.Issue, c.labels, c.events = issue, labels, events
	}
	if errors.Is(err, github.ErrDeleted) || errors.Is(err, github.ErrTransferred) {
		return nil // the list was a moment out of date
	}
	return err
}

// freshOnes compares label events with the ledger, and returns the candidates
// that have new ones.
func (p *poll) freshOnes(piece []candidate) []*candidate {
	var fresh []*candidate
	for i := range piece {
		c := &piece[i]
		c.applied = map[string]int64{}
		for _, label := range c.labels {
			change := lastChange(c.events, label)
			if change.Kind == github.Unlabeled {
				c.unclear = true // the list and the events disagree, for now
				continue
			}
			c.applied[label] = change.ID
			if known := p.Known(sources.Key{Issue: c.Number, Label: label}); known == 0 || change.ID > known {
				c.fresh = append(c.fresh, label)
			}
		}
		if len(c.fresh) > 0 {
			fresh = append(fresh, c)
		}
	}
	return fresh
}

// settle spares later polls the issues that are done, and reports whether
// there were any.
func (p *poll) settle(piece []candidate) (some bool) {
	for _, c := range piece {
		if !c.unclear {
			p.cache.Settled[c.Number] = settled{Version: p.versions[c.Number], Events: c.applied}
			some = true
		}
	}
	return some
}

// lastChange is the last event that applied or removed label, or the zero one.
func lastChange(events []github.Event, label string) github.Event {
	for _, e := range slices.Backward(events) {
		if (e.Kind == github.Labeled || e.Kind == github.Unlabeled) && strings.EqualFold(e.Label, label) {
			return e
		}
	}
	return github.Event{}
}

// each calls do for every item, a few at a time, and returns the errors in order.
func each[T any](items []T, do func(*T) error) []error {
	errs := make([]error, len(items))
	var g errgroup.Group
	g.SetLimit(github.MaxReads)
	for i := range items {
		g.Go(func() error {
			errs[i] = do(&items[i])
			return nil
		})
	}
	_ = g.Wait()
	return errs
}
