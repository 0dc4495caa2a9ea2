package orchestrator

import (
	"context"
	"errors"
	"time"

	"sentinel/internal/timer"
	"sentinel/orchestrator/core"
)

const sweepInterval = 10 * time.Minute

// keepHouse applies retention at the start and now and then.
func (sh *shift) keepHouse(ctx context.Context) error {
	// A run that starts during the sweep must be kept too, so ask each time.
	live := func(run string) bool {
		var found bool
		err := sh.read(ctx, func(s *core.State, _ core.Rules) { found = s.IsLive(run) })
		return err != nil || found
	}
	for {
		sh.warnUntidy(ctx, errors.Join(sh.engine.executor.Sweep(live, sh.Config.Sentinel.Retention), sh.local.Tidy(ctx)))
		if sh.engine.Mode == Once {
			return sh.engine.loop.choreEnded(ctx, nil)
		}
		if timer.Sleep(ctx, sweepInterval) != nil {
			return nil
		}
	}
}

func (sh *shift) warnUntidy(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		sh.engine.Log.Warn("old files could not be cleared away", "error", sh.describe(err))
	}
}
