package dispatch

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"sentinel/dispatch/runner"
	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
)

const (
	// A runner that is not listening yet is tried again after a pause that grows
	// with the wait so far.
	minPause, maxPause = 2 * time.Millisecond, 250 * time.Millisecond
	// startCheck is how often tmux is asked whether such a runner still exists,
	// and startLimit how long it may take to listen.
	startCheck, startLimit = 500 * time.Millisecond, 2 * time.Minute
	// maxStarts allows for a pane that was ending, or a tmux server that was
	// killed, just as the run was launched.
	maxStarts = 3
)

// launch is what one call of Run has done about a run with no runner to follow.
type launch struct {
	*Pool
	id      string
	dir     record.Dir
	socket  control.Socket
	prepare func(context.Context) (Job, error)

	starts int
	// since is when the present wait began.
	since time.Time
	// expected is when a runner was started or first seen on its way, and checked
	// when it was last seen.
	expected, checked time.Time
}

func (l *launch) pause() time.Duration {
	if l.since.IsZero() {
		l.since = time.Now()
	}
	return min(max(time.Since(l.since)/8, minPause), maxPause)
}

// settle ends the run if no runner ever will, and otherwise sees to it that one
// is on its way. It does all that under the run's lock, so a rival caller waits
// its turn, and a runner neither reads half a spec nor starts after a verdict.
func (l *launch) settle(ctx context.Context) (v verdict.Verdict, ended bool) {
	lock := l.dir.Lock()
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil {
		return l.LaunchFault(err), true
	} else if !free {
		return v, false
	}
	if v, ended = l.dir.Verdict(); ended {
		return v, true
	}
	if l.dir.Started() {
		v = runner.Salvage(ctx, l.dir, l.handoff)
	} else if err := l.start(ctx); l.dir.Cancelled() {
		v = verdict.Verdict{Outcome: verdict.Cancelled, Reason: "cancelled before it began"}
	} else if err != nil {
		v = l.LaunchFault(err)
	} else {
		return v, false
	}
	// What a caller's own shutdown cut short is left for the next caller.
	if ctx.Err() != nil {
		return v, false
	}
	// On a full disk the verdict still holds, and the caller will record it.
	_ = l.dir.Finish(v)
	return v, true
}

// start launches a runner, unless one is on its way.
func (l *launch) start(ctx context.Context) error {
	if time.Since(l.checked) < startCheck {
		return nil
	}
	// The pane may be that of a rival, or of a daemon that has died since.
	if _, err := os.Stat(l.dir.Spec()); err == nil && l.tmux.Has(ctx, session(l.id)) {
		if l.checked = time.Now(); l.expected.IsZero() {
			l.expected, l.since = l.checked, l.checked
		}
		if time.Since(l.expected) > startLimit {
			return fmt.Errorf("the runner did not answer within %s", startLimit)
		}
		return nil
	}
	switch l.starts {
	case 0:
		if err := l.writeSpec(ctx); err != nil {
			return err
		}
	case maxStarts:
		return fmt.Errorf("the runner exited as soon as it started; check that programs may run from %s, and see %s", l.programs.dir, l.dir.Log())
	}
	program, err := l.programs.sentinel()
	if err != nil {
		return err
	}
	err = l.tmux.Start(ctx, session(l.id), program, "runner", l.dir.Spec())
	now := time.Now()
	l.starts, l.since, l.expected, l.checked = l.starts+1, now, now, now
	return err
}

func (l *launch) writeSpec(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	l.preparing.Store(l.id, stop)
	defer l.preparing.Delete(l.id)
	// Cancel may have come before it could find this run.
	if l.dir.Cancelled() {
		return context.Canceled
	}
	job, err := l.prepare(ctx)
	if err == nil {
		err = l.checkSpace(job.Config.Sentinel.Retention.MinFreeBytes)
	}
	if err != nil {
		return err
	}
	return runner.Spec{Job: job, Speed: l.speed, StateDir: l.stateDir, Socket: l.socket}.Write(l.dir)
}

func (l *launch) checkSpace(minFree int64) error {
	free, err := l.dir.FreeBytes()
	if err == nil && free < minFree {
		return fmt.Errorf("%w: %s has %d MiB free and a run needs %d; free some, or lower sentinel.retention.min_free_gb",
			syscall.ENOSPC, l.stateDir, free>>20, minFree>>20)
	}
	return err
}
