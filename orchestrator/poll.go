package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/sources"
	"sentinel/sources/all"
	"sentinel/sources/github"
)

// poller reads one repository's sources, and the pull requests that sentinel follows there.
type poller struct {
	*repo
	// Each kind of look takes turns of its own.
	ci, rest looker
	sources  all.Set
	known    known
	// client is the one that sources was opened with.
	client *github.Client
	tidied time.Time
}

// pollWhenDue polls at once and then when rung, never two at a time. A failed
// poll is repeated sooner.
func (r *repo) pollWhenDue(ctx context.Context) error {
	p := &poller{repo: r, ci: looker{shift: r.shift}, rest: looker{shift: r.shift}}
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
		if at := r.connected.Load(); at != nil && time.Since(p.tidied) > sweepInterval {
			r.warnUntidy(ctx, at.mirror.Tidy(ctx))
			p.tidied = time.Now()
		}
		if over && r.engine.Mode == Once {
			var failure error
			if ended.Failure != "" {
				failure = errors.New("the poll failed: " + ended.Failure)
			}
			return r.engine.loop.choreEnded(ctx, failure)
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
		p.ci.lookAt(ctx, func(look core.Look) bool { return look.Repo == at.ID && look.CI }),
		p.pollSources(ctx, at),
		p.rest.lookAt(ctx, func(look core.Look) bool { return look.Repo == at.ID && !look.CI }),
		p.settleIn(ctx, at),
	)
}

// settleIn keeps the repository's settings fresh while it has work waiting. An
// idle one is never fetched.
func (p *poller) settleIn(ctx context.Context, at *site) error {
	var waiting bool
	err := p.read(ctx, func(s *core.State, _ core.Rules) { waiting = s.HasWork(at.ID) })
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
			Known: func(key sources.Key) int64 { return p.known.of(p.engine, at.ID, key) },
		})
	}
	var active []sources.Key
	if err := p.read(ctx, func(s *core.State, _ core.Rules) { active = core.Labelled(s, at.ID) }); err != nil {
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
