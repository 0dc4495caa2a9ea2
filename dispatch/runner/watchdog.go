package runner

import (
	"context"
	"sync"
	"time"

	"sentinel/internal/config"
	"sentinel/internal/timer"
)

// watchdog notices an agent that has gone silent. Its nudges are counted over
// the whole run.
type watchdog struct {
	config.Watchdog
	nudges int

	mu   sync.Mutex
	last time.Time
}

func (w *watchdog) beat() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last = time.Now()
}

func (w *watchdog) silence() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Since(w.last)
}

// watch follows one turn, until ctx ends or the nudges run out. The deadline
// deals with an agent that stays silent after that.
func (w *watchdog) watch(ctx context.Context, nudge func(number int)) {
	w.beat()
	for wait := w.GracePeriod; w.Enabled && w.nudges < w.MaxNudges; wait = max(w.CheckInterval, time.Millisecond) {
		if timer.Sleep(ctx, wait) != nil {
			return
		}
		if w.silence() >= w.Staleness {
			w.nudges++
			// An agent gets as long to answer a nudge as it had before it.
			w.beat()
			nudge(w.nudges)
		}
	}
}
