package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/sources/github"
)

const (
	ciInterval = 20 * time.Second
	// maxLooks at a time keep any number of open pull requests inside GitHub's
	// limit on requests per minute. The rest have their turn next.
	maxLooks       = 20
	maxReviewBytes = 100_000
)

// looker reads what nothing announces: CI, reviews, merges, other sentinels' claims.
type looker struct {
	*Engine
	turn int
}

func awaitsCI(look core.Look) bool { return look.CI }
func atRest(look core.Look) bool   { return !look.CI }

// watchCI looks at CI between polls, which may be many minutes apart.
func (e *Engine) watchCI(ctx context.Context) error {
	l := looker{Engine: e}
	for e.Mode != Once && sleep(ctx, max(ciInterval/time.Duration(e.Speed), 100*time.Millisecond)) == nil {
		if err := l.lookAt(ctx, awaitsCI); err != nil && ctx.Err() == nil {
			e.Log.Warn("CI could not be read", "error", e.describe(err))
		}
	}
	return nil
}

func (l *looker) lookAt(ctx context.Context, wanted func(core.Look) bool) error {
	var looks []core.Look
	if err := l.loop.visit(ctx, func(now time.Time) { looks = core.Looks(l.loop.state, l.loop.rules, now) }); err != nil {
		return err
	}
	looks = slices.DeleteFunc(looks, func(look core.Look) bool { return !wanted(look) })
	if len(looks) > maxLooks && l.Mode != Once {
		l.turn = (l.turn + maxLooks) % len(looks)
		looks = slices.Concat(looks[l.turn:], looks)[:maxLooks]
	}
	var group errgroup.Group
	group.SetLimit(github.MaxReads / 2)
	for _, look := range looks {
		group.Go(func() error {
			if err := l.look(ctx, look); err != nil && !permanent(err) {
				return fmt.Errorf("%s: %w", look.Signal, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (l *looker) look(ctx context.Context, look core.Look) error {
	if _, err := l.hub.connect(ctx); err != nil {
		return err
	}
	if look.Want != nil {
		claimed, err := l.claim(ctx, look.Signal, *look.Want)
		if err != nil {
			return err
		}
		return l.loop.submit(ctx, claimed)
	}
	about := core.About{Signal: look.Signal}
	pull, err := l.client.Pull(ctx, look.Pull)
	if errors.Is(err, github.ErrDeleted) || errors.Is(err, github.ErrNotFound) {
		pull, err = github.Pull{Number: look.Pull, Closed: true}, nil
	}
	if err != nil {
		return err
	}
	if err := l.loop.submit(ctx, core.PullSeen{About: about, Commit: look.Commit, Pull: corePull(pull)}); err != nil {
		return err
	}
	switch {
	case pull.Closed:
	case look.CI:
		return l.readCI(ctx, look, pull)
	case look.Reviews:
		return l.readReviews(ctx, look)
	}
	return nil
}

func (l *looker) readCI(ctx context.Context, look core.Look, pull github.Pull) error {
	ci, err := l.client.CI(ctx, look.Commit)
	if github.Permanent(err) {
		ci, err = github.CI{State: github.Pending}, nil // the core's limit ends the wait
	}
	if err != nil {
		return err
	}
	seen := core.CISeen{
		About: core.About{Signal: look.Signal}, Commit: look.Commit, Conflict: pull.Conflict,
		Outcome: core.CIOutcome(ci.State), Text: l.redactor.String(ci.Failures),
	}
	for _, name := range ci.Failed {
		seen.Failed = append(seen.Failed, text.Cut(l.redactor.String(name), 200))
	}
	return l.loop.submit(ctx, seen)
}

func (l *looker) readReviews(ctx context.Context, look core.Look) error {
	reviews, err := l.client.Reviews(ctx, look.Pull, look.LastReview)
	if err != nil || len(reviews) == 0 {
		return err
	}
	var all strings.Builder
	for _, review := range reviews {
		fmt.Fprintf(&all, "Review by %s:\n%s\n\n", review.Author, review.Text)
	}
	return l.loop.submit(ctx, core.Reviewed{
		About: core.About{Signal: look.Signal}, After: look.LastReview, Review: reviews[len(reviews)-1].ID,
		Text: text.Cut(l.redactor.String(all.String()), maxReviewBytes),
	})
}

func corePull(p github.Pull) core.Pull {
	return core.Pull{Number: p.Number, URL: p.URL, Draft: p.Draft, Closed: p.Closed, Merged: p.Merged}
}
