package orchestrator

import (
	"context"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"sentinel/internal/timer"
)

// keepSchedule rings every repository for a poll.
func (sh *shift) keepSchedule(ctx context.Context) error {
	schedule, err := cron.ParseStandard(sh.Config.Sentinel.Schedule)
	if err != nil {
		return fmt.Errorf("sentinel.schedule: %w", err)
	}
	onSchedule(ctx, schedule, time.Now, func() {
		for _, r := range sh.repos {
			ring(r.due)
		}
	})
	return nil
}

// onSchedule sleeps for the length of each gap. cron's own runner waits for the
// time at its end, and so falls silent for as long as a clock is set back.
func onSchedule(ctx context.Context, schedule cron.Schedule, clock func() time.Time, do func()) {
	for {
		now := clock()
		next := schedule.Next(now)
		if next.IsZero() || timer.Sleep(ctx, next.Sub(now)) != nil {
			return
		}
		do()
	}
}

// ring leaves one wake-up on a channel, however often it is called.
func ring(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
