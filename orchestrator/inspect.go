package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/internal/git"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// Journal returns the ledger, to read.
func (e *Engine) Journal() journal.Journal { return e.journal }

// Executor returns what runs the agents, through which to read their logs,
// steer them and end them.
func (e *Engine) Executor() dispatch.Executor { return e.executor }

// Config returns the settings in force.
func (e *Engine) Config() config.Config { return e.shift.Load().Config }

// Changed returns a channel that is closed once further events are durable.
func (e *Engine) Changed() <-chan struct{} { return *e.loop.changed.Load() }

// View calls read with the state, which has the open signals. It holds the loop
// up, and must keep nothing.
func (e *Engine) View(ctx context.Context, read func(*core.State)) error {
	return e.loop.visit(ctx, func(time.Time) { read(e.loop.state) })
}

// Halted says why nothing can be stored, if that is so. No event can.
func (e *Engine) Halted() core.Trouble { return *cmp.Or(e.loop.halted.Load(), &core.Trouble{}) }

// MaxDiffBytes is where Diff cuts.
const MaxDiffBytes = 1 << 20

// Diff returns the change that a signal published last, or nothing.
func (e *Engine) Diff(ctx context.Context, signal string) (string, error) {
	h, err := e.journal.History(signal, journal.Latest)
	if err != nil {
		return "", err
	}
	var last core.EndedRun
	for _, run := range h.Runs {
		if run.Head.Commit != "" {
			last = run
		}
	}
	if last.Head.Commit == "" {
		return "", nil
	}
	if !git.IsID(last.Verdict.Base) || !git.IsID(last.Head.Commit) {
		return "", errors.New("the ledger names no valid commits for this result")
	}
	diff, err := git.Bare(e.Dir.Mirror(h.Signal.RepoID)).Run(ctx, "diff", "--no-ext-diff", "--no-color", last.Verdict.Base, last.Head.Commit)
	if diff = e.shift.Load().redactor.String(diff); len(diff) > MaxDiffBytes {
		diff = fmt.Sprintf("%s\n… cut at %d bytes", text.Cut(diff, MaxDiffBytes), MaxDiffBytes)
	}
	return diff, err
}
