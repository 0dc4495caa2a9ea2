package orchestrator

import (
	"context"
	"errors"
	"time"
)

const sweepInterval = 10 * time.Minute

// keepHouse applies retention at the start and now and then.
func (e *Engine) keepHouse(ctx context.Context) error {
	for {
		// A run that starts during the sweep must be kept too, so ask each time.
		live := func(run string) bool {
			var found bool
			err := e.loop.visit(ctx, func(time.Time) { found = e.loop.state.IsLive(run) })
			return err != nil || found
		}
		err := errors.Join(e.pool.Sweep(live, e.Config.Sentinel.Retention), e.mirror.Tidy(ctx))
		if err != nil && ctx.Err() == nil {
			e.Log.Warn("old runs could not be cleared away", "error", e.describe(err))
		}
		if sleep(ctx, sweepInterval) != nil {
			return nil
		}
	}
}
