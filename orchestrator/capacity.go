package orchestrator

import (
	"context"
	"time"

	"sentinel/internal/timer"
	"sentinel/orchestrator/core"
)

const capacityInterval = 2 * time.Second

// watchCapacity keeps signals queued while a fleet cannot take them.
func (sh *shift) watchCapacity(ctx context.Context) error {
	for sh.Config.Sentinel.Fleet.Address != "" && timer.Sleep(ctx, capacityInterval) == nil {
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
