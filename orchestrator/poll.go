package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"sentinel/orchestrator/core"
	"sentinel/sources"
	"sentinel/sources/labels"
)

// poller reads GitHub's labels, and the pull requests that sentinel follows.
type poller struct {
	*Engine
	source *labels.Source
	looker looker
}

// pollOnSchedule polls at once and then on schedule, never two at a time. A
// failed poll is repeated sooner.
func (e *Engine) pollOnSchedule(ctx context.Context) error {
	due := make(chan struct{}, 1)
	if e.Mode == Daemon {
		schedule := cron.New()
		if _, err := schedule.AddFunc(e.Config.Sentinel.Schedule, func() {
			select {
			case due <- struct{}{}:
			default:
			}
		}); err != nil {
			return fmt.Errorf("sentinel.schedule: %w", err)
		}
		schedule.Start()
		defer schedule.Stop()
	}
	p := &poller{Engine: e, looker: looker{Engine: e}}
	for failures := 0; ; {
		var retry <-chan time.Time
		ended, over := core.PollEnded{}, true
		if err := p.poll(ctx); err != nil {
			failures++
			var wait time.Duration
			wait, over = e.backOff(failures)
			retry, ended.Failure = time.After(wait), e.describe(err)
		} else {
			failures = 0
		}
		if over || failures >= reportAfter {
			if err := e.loop.submit(ctx, ended); err != nil {
				return err
			}
		}
		if over && e.Mode == Once {
			return e.loop.visit(ctx, func(time.Time) {
				if e.loop.polled = true; ended.Failure != "" {
					e.loop.pollFailure = errors.New("the poll failed: " + ended.Failure)
				}
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-due:
		case <-retry:
		}
	}
}

func (p *poller) poll(ctx context.Context) error {
	conn, err := p.hub.connect(ctx)
	if err != nil {
		return err
	}
	// CI comes first, since a merge closes the issue, which would read as a cancellation.
	return errors.Join(p.looker.lookAt(ctx, awaitsCI), p.pollLabels(ctx, conn.ID), p.looker.lookAt(ctx, atRest))
}

func (p *poller) pollLabels(ctx context.Context, repo int64) error {
	if !p.Config.Sentinel.Labels.Enabled {
		return nil
	}
	if p.source == nil {
		p.source = p.labelSource(p.Dir.PollCache(), func(key sources.Key) int64 {
			// A signal that cannot be read fails the input that names it.
			if sig, _ := p.journal.Signal(core.SignalID(repo, key)); sig != nil {
				return sig.LastTrigger()
			}
			return 0
		})
	}
	var active []sources.Key
	if err := p.loop.visit(ctx, func(time.Time) { active = core.Labelled(p.loop.state) }); err != nil {
		return err
	}
	var unchecked error
	err := p.source.Poll(ctx, active, func(batch sources.Batch) error {
		for i, t := range batch.Triggers {
			if batch.Triggers[i] = p.masked(t); t.Waiting != "" {
				unchecked = fmt.Errorf("issue %d: %s", t.Issue, t.Waiting)
			}
		}
		return p.loop.submit(ctx, core.Polled{Batch: batch})
	})
	return errors.Join(err, unchecked)
}

func (p *Project) labelSource(cacheFile string, known func(sources.Key) int64) *labels.Source {
	s := p.Config.Sentinel
	return labels.New(p.client, labels.Options{Labels: s.Labels.Labels, Trust: s.Trust, CacheFile: cacheFile, Known: known})
}
