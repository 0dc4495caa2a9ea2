package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/robfig/cron/v3"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/sources"
	"sentinel/sources/all"
	"sentinel/sources/github"
)

// keepSchedule rings every repository for a poll.
func (sh *shift) keepSchedule(ctx context.Context) error {
	schedule := cron.New()
	if _, err := schedule.AddFunc(sh.Config.Sentinel.Schedule, func() {
		for _, r := range sh.repos {
			ring(r.due)
		}
	}); err != nil {
		return fmt.Errorf("sentinel.schedule: %w", err)
	}
	schedule.Start()
	defer schedule.Stop()
	<-ctx.Done()
	return nil
}

// ring leaves one wake-up on a channel, however often it is called.
func ring(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

// poller reads one repository's sources, and the pull requests that sentinel follows there.
type poller struct {
	*repo
	looker  looker
	sources all.Set
	// client is the one that sources was opened with.
	client *github.Client
}

// pollWhenDue polls at once and then when rung, never two at a time. A failed
// poll is repeated sooner.
func (r *repo) pollWhenDue(ctx context.Context) error {
	p, loop := &poller{repo: r, looker: looker{shift: r.shift}}, r.engine.loop
	for failures := 0; ; {
		var retry <-chan time.Time
		ended, over := core.PollEnded{Address: r.Address}, true
		if err := p.poll(ctx); err != nil {
			failures++
			var wait time.Duration
			wait, over = r.backOff(failures)
			retry, ended.Failure = time.After(wait), r.describe(err)
		} else {
			failures = 0
		}
		if ctx.Err() != nil {
			return nil
		}
		if over || failures >= reportAfter {
			if err := r.submit(ctx, ended); err != nil {
				return err
			}
		}
		if over && r.engine.Mode == Once {
			return loop.visit(ctx, func(time.Time) {
				if loop.unpolled--; ended.Failure != "" {
					loop.pollFailure = errors.Join(loop.pollFailure, errors.New("the poll failed: "+ended.Failure))
				}
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-r.due:
		case <-retry:
		}
	}
}

func (p *poller) poll(ctx context.Context) error {
	at, err := p.reconnect(ctx)
	if err != nil {
		return err
	}
	// CI comes first, since a merge closes the issue, which would read as a cancellation.
	// One cause tends to fail every step, so only the first is told.
	return cmp.Or(
		p.looker.lookAt(ctx, func(look core.Look) bool { return look.Repo == at.ID && look.CI }),
		p.pollSources(ctx, at),
		p.looker.lookAt(ctx, func(look core.Look) bool { return look.Repo == at.ID && !look.CI }),
		p.settleIn(ctx, at),
	)
}

// settleIn keeps the repository's settings fresh while it has work waiting. An
// idle one is never fetched.
func (p *poller) settleIn(ctx context.Context, at *site) error {
	var waiting bool
	err := p.read(ctx, func(s *core.State, _ core.Rules, _ time.Time) { waiting = s.HasWork(at.ID) })
	if err == nil && waiting {
		_, err = p.settings(ctx)
	}
	return err
}

func (p *poller) pollSources(ctx context.Context, at *site) error {
	if p.client != at.client {
		cache := p.Dir.PollCache(at.ID)
		if err := os.MkdirAll(cache, 0o700); err != nil {
			return err
		}
		p.client, p.sources = at.client, all.Open(all.Setup{
			Client: at.client, Config: p.Config.Sentinel, CacheDir: cache,
			Known: func(key sources.Key) int64 {
				// A signal that cannot be read fails the input that names it.
				if sig, _ := p.engine.journal.Signal(core.SignalID(at.ID, key)); sig != nil {
					return sig.Known(key)
				}
				return 0
			},
		})
	}
	var active []sources.Key
	if err := p.read(ctx, func(s *core.State, _ core.Rules, _ time.Time) { active = core.Labelled(s, at.ID) }); err != nil {
		return err
	}
	var unchecked error
	began := journal.Now()
	err := p.sources.Poll(ctx, active, func(batch sources.Batch) error {
		if len(active) == 0 {
			p.polled.Store(&began) // there is nothing that the rest of it could cancel
		}
		for i, t := range batch.Triggers {
			if batch.Triggers[i] = p.masked(t); t.Waiting != "" {
				unchecked = fmt.Errorf("%s#%d: %s", at.Name, t.Issue, t.Waiting)
			}
		}
		if len(batch.Triggers) > 0 {
			_, _ = p.settings(ctx) // without them the triggers wait, and settleIn says why
		}
		if err := p.submit(ctx, core.Polled{Repo: at.Repository, Batch: batch}); err != nil {
			return err
		}
		return p.obey(ctx, at, batch.Commands)
	})
	if err == nil {
		p.polled.Store(&began)
	}
	return cmp.Or(err, unchecked)
}

func (p *poller) obey(ctx context.Context, at *site, commands []sources.Command) error {
	for _, c := range commands {
		signals, err := p.engine.journal.Matching(core.IssuePrefix(c.Issue))
		if err != nil {
			return err
		}
		for _, in := range core.Orders(c, at.ID, signals) {
			if err := p.submit(ctx, in); err != nil {
				return err
			}
		}
	}
	return nil
}
