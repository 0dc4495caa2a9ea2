package runner

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"sentinel/internal/config"
)

func TestWatchdog(t *testing.T) {
	const minute = time.Minute
	for name, c := range map[string]struct {
		change func(*config.Watchdog)
		// busyFor is how long the agent shows life, once a minute.
		busyFor time.Duration
		want    []int // the minutes at which nudges come
	}{
		"defaults":       {change: func(*config.Watchdog) {}, want: []int{5, 11, 17, 23, 29}},
		"busy at first":  {change: func(w *config.Watchdog) { w.MaxNudges = 1 }, busyFor: 20 * minute, want: []int{25}},
		"always busy":    {change: func(*config.Watchdog) {}, busyFor: 59 * minute},
		"disabled":       {change: func(w *config.Watchdog) { w.Enabled = false }},
		"no nudges":      {change: func(w *config.Watchdog) { w.MaxNudges = 0 }},
		"staleness":      {change: func(w *config.Watchdog) { w.Staleness = 24 * minute }, want: []int{25, 49}},
		"check interval": {change: func(w *config.Watchdog) { w.CheckInterval = 20 * minute }, want: []int{5, 25, 45}},
		"grace period":   {change: func(w *config.Watchdog) { w.GracePeriod = 50 * minute }, want: []int{50, 56}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &watchdog{Watchdog: config.Default().Watchdog}
				c.change(&w.Watchdog)
				for at := c.busyFor; at > 0; at -= minute {
					time.AfterFunc(at, w.beat)
				}
				ctx, stop := context.WithTimeout(t.Context(), time.Hour)
				defer stop()
				began := time.Now()
				var got []int
				w.watch(ctx, func(int) { got = append(got, int(time.Since(began)/minute)) })
				if !slices.Equal(got, c.want) {
					t.Errorf("nudged at minutes %v, want %v", got, c.want)
				}
			})
		})
	}
}
