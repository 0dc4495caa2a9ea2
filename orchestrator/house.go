package orchestrator

import (
	"context"
	"errors"
	"time"

	"sentinel/orchestrator/core"
)

const (
	sweepInterval    = 10 * time.Minute
	capacityInterval = 2 * time.Second
)

// keepHouse applies retention at the start and now and then.
func (sh *shift) keepHouse(ctx context.Context) error {
	// A run that starts during the sweep must be kept too, so ask each time.
	live := func(run string) bool {
		var found bool
		err := sh.read(ctx, func(s *core.State, _ core.Rules, _ time.Time) { found = s.IsLive(run) })
		return err != nil || found
	}
	for {
		err := errors.Join(sh.engine.executor.Sweep(live, sh.Config.Sentinel.Retention), sh.local.Tidy(ctx))
		for _, r := range sh.repos {
			if at := r.connected.Load(); at != nil {
				err = errors.Join(err, at.mirror.Tidy(ctx))
			}
		}
		if err != nil && ctx.Err() == nil {
			sh.engine.Log.Warn("old runs could not be cleared away", "error", sh.describe(err))
		}
		if sleep(ctx, sweepInterval) != nil {
			return nil
		}
	}
}

// watchCapacity keeps signals queued while a fleet cannot take them.
func (sh *shift) watchCapacity(ctx context.Context) error {
	for sh.Config.Sentinel.Fleet.Address != "" && sleep(ctx, capacityInterval) == nil {
		if err := sh.submit(ctx, sh.capacity(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shift) capacity(ctx context.Context) core.Capacity {
	if err := sh.engine.executor.Ready(ctx); err != nil {
		return core.Capacity{Lacking: sh.describe(err)}
	}
	return core.Capacity{}
}
