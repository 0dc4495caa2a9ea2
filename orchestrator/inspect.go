package orchestrator

import (
	"cmp"
	"context"

	"sentinel/dispatch"
	"sentinel/internal/config"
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
	return e.loop.read(ctx, func(s *core.State, _ core.Rules) { read(s) })
}

// Halted says why nothing can be stored, if that is so. No event can.
func (e *Engine) Halted() core.Trouble { return *cmp.Or(e.loop.halted.Load(), &core.Trouble{}) }
