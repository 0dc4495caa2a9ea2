package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/dispatch/mirror"
	"sentinel/internal/git"
	"sentinel/internal/text"
	"sentinel/internal/timer"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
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
	*shift
	turn int
}

// watchCI looks at CI between polls, which may be many minutes apart.
func (sh *shift) watchCI(ctx context.Context) error {
	l := looker{shift: sh}
	for sh.engine.Mode != Once && timer.Sleep(ctx, max(ciInterval/time.Duration(sh.Speed), 100*time.Millisecond)) == nil {
		if err := l.lookAt(ctx, func(look core.Look) bool { return look.CI }); err != nil && ctx.Err() == nil {
			sh.engine.Log.Warn("CI could not be read", "error", sh.describe(err))
		}
	}
	return nil
}

func (l *looker) lookAt(ctx context.Context, wanted func(core.Look) bool) error {
	var looks []core.Look
	if err := l.read(ctx, func(s *core.State, rules core.Rules) { looks = core.Looks(s, rules, journal.Now()) }); err != nil {
		return err
	}
	looks = slices.DeleteFunc(looks, func(look core.Look) bool { return !wanted(look) })
	if len(looks) > maxLooks && l.engine.Mode != Once {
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
	at, err := l.site(ctx, look.Repo)
	if err != nil {
		return err
	}
	if look.Want != nil {
		claimed, err := l.claim(ctx, look.Repo, look.Signal, *look.Want)
		if err != nil {
			return err
		}
		return l.submit(ctx, claimed)
	}
	about := core.About{Signal: look.Signal}
	pull, err := at.client.Pull(ctx, look.Pull)
	if errors.Is(err, github.ErrDeleted) || errors.Is(err, github.ErrNotFound) {
		pull, err = github.Pull{Number: look.Pull, Closed: true}, nil
	}
	if err != nil {
		return err
	}
	if err := l.submit(ctx, core.PullSeen{About: about, Commit: look.Commit, Pull: corePull(pull)}); err != nil {
		return err
	}
	switch {
	case pull.Closed:
	case look.CI:
		return l.readCI(ctx, at, look, pull)
	case look.Reviews:
		return l.readReviews(ctx, at.client, look)
	}
	return nil
}

func (l *looker) readCI(ctx context.Context, at *site, look core.Look, pull github.Pull) error {
	commit, err := builtOn(ctx, at.mirror, look.Commit, pull.HeadSHA)
	if err != nil {
		return err
	}
	ci, err := at.client.CI(ctx, commit)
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
	return l.submit(ctx, seen)
}

// builtOn returns a pull request's head if a person has pushed it on top of
// sentinel's commit, whose own checks may then have been cancelled. GitHub can
// also report a head from before that commit, whose checks mean nothing.
func builtOn(ctx context.Context, m *mirror.Mirror, ours, head string) (string, error) {
	if head == ours || !git.IsID(head) {
		return ours, nil
	}
	base, unknown := m.MergeBase(ctx, ours, head)
	if unknown != nil {
		if err := m.Refresh(ctx); err != nil {
			return "", err
		}
		base, _ = m.MergeBase(ctx, ours, head)
	}
	if base == ours {
		return head, nil
	}
	return ours, nil
}

func (l *looker) readReviews(ctx context.Context, client *github.Client, look core.Look) error {
	reviews, err := client.Reviews(ctx, look.Pull, look.LastReview)
	if err != nil || len(reviews) == 0 {
		return err
	}
	var all strings.Builder
	for _, review := range reviews {
		fmt.Fprintf(&all, "Review by %s:\n%s\n\n", review.Author, review.Text)
	}
	return l.submit(ctx, core.Reviewed{
		About: core.About{Signal: look.Signal}, After: look.LastReview, Review: reviews[len(reviews)-1].ID,
		Text: text.Cut(l.redactor.String(all.String()), maxReviewBytes),
	})
}

func corePull(p github.Pull) core.Pull {
	return core.Pull{Number: p.Number, URL: p.URL, Draft: p.Draft, Closed: p.Closed, Merged: p.Merged}
}
