package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sentinel/dispatch/mirror"
	"sentinel/orchestrator/core"
	"sentinel/sources/github"
)

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = time.Minute
	// A failure shows in status after reportAfter tries. A single pass gives up
	// after stuckAfter, or on a rate limit longer than longPause.
	reportAfter = 3
	stuckAfter  = 7
	longPause   = 2 * time.Minute
)

// backOff returns how long to wait after the nth failure in a row, and whether
// that is the point at which a single pass gives up.
func (sh *shift) backOff(failures int) (wait time.Duration, stuck bool) {
	wait = min(firstRetry<<min(failures-1, 10), longestRetry) / time.Duration(sh.Speed)
	wait = max(wait, min(10*time.Millisecond<<min(failures, 6), 500*time.Millisecond)) // at any speed
	var pause time.Duration
	if sh.account != nil {
		pause = time.Until(sh.account.PausedUntil())
	}
	return max(wait, pause), failures >= stuckAfter || pause > longPause
}

// persist repeats a step, for a signal or for none, through an outage of any
// length. It returns nil, an error that repeating cannot mend, or that of ctx.
// After a reload it ends its worker, and the next one has the new settings.
func (sh *shift) persist(ctx context.Context, w *worker, signal string, step func() error) error {
	about, reported := core.About{Signal: signal}, false
	defer func() {
		if reported {
			w.setStuck(nil)
		}
	}()
	for failures := 1; ; failures++ {
		err := step()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil || permanent(err) {
			if reported {
				err = errors.Join(err, sh.submit(ctx, core.Delayed{About: about}))
			}
			return err
		}
		wait, stuck := sh.backOff(failures)
		if !reported && (failures >= reportAfter || stuck) {
			reported = true
			if err := sh.submit(ctx, core.Delayed{About: about, Reason: sh.describe(err)}); err != nil {
				return err
			}
		}
		if stuck {
			w.setStuck(fmt.Errorf("%s is waiting: %s", cmp.Or(signal, "a notification"), sh.describe(err)))
		}
		select {
		case <-time.After(wait):
		case <-sh.over:
			w.cancel()
			return context.Canceled
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// endDelay is for a step that got through, and whose failures an earlier worker reported.
func (sh *shift) endDelay(ctx context.Context, sig *core.Signal) error {
	if sig.Delay.Reason == "" {
		return nil
	}
	return sh.submit(ctx, core.Delayed{About: core.About{Signal: sig.ID}})
}

// final marks an error that repeating cannot mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// passing marks an error to wait out, whatever lies beneath it.
type passing struct{ error }

func permanent(err error) bool {
	_, isFinal := errors.AsType[final](err)
	return isFinal || github.Permanent(err) || mirror.Permanent(err)
}
