package orchestrator

import (
	"context"
	"errors"

	"sentinel/orchestrator/core"
)

// Submit hands the core an operator's command, and returns once its events are durable.
func (e *Engine) Submit(ctx context.Context, in core.Input) error {
	if err := e.writable(); err != nil {
		return err
	}
	if err := e.loop.submit(ctx, in); err != nil {
		return err
	}
	// A repository's settings are read by a poll that finds work there.
	for _, id := range in.Names() {
		if sig, _ := e.journal.Signal(id); sig != nil {
			if r, err := e.shift.Load().repo(sig.RepoID); err == nil && r.loaded.Load() == nil {
				ring(r.due)
			}
		}
	}
	return nil
}

// writable turns an operator away at once, who would otherwise wait on a full disk.
func (e *Engine) writable() error {
	if halt := e.Halted(); halt.Reason != "" {
		return errors.New(halt.Reason)
	}
	return nil
}

// Stop ends Run. With now, it first ends the live agents, whose signals queue
// again with no attempt used.
func (e *Engine) Stop(ctx context.Context, now bool) error {
	if now && e.writable() == nil {
		return e.loop.drain(ctx)
	}
	defer e.stop(errStopped)
	if !now {
		return nil
	}
	// Nothing can be recorded, and an agent may be what is filling the disk.
	state, err := e.journal.Load()
	if err != nil {
		return err
	}
	for _, sig := range state.Signals {
		if sig.Live != nil {
			err = errors.Join(err, e.executor.Cancel(sig.Live.ID))
		}
	}
	return err
}
