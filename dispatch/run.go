package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sentinel/dispatch/runner"
	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/internal/timer"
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

// Run returns the verdict of the run with this id. It collects a run that has
// ended, adopts a live one, and reports a dead one as Lost; only a run that never
// began is prepared and launched. Each of the run's notices is passed to notify,
// from the first. The error is only ever ctx's, and leaves the run alive.
func (p *Pool) Run(ctx context.Context, id string, prepare func(context.Context) (Job, error), notify func(verdict.Notice)) (verdict.Verdict, error) {
	dir, runnerSocket, err := p.Open(id)
	if err != nil {
		return p.LaunchFault(err), nil
	}
	notified := 0
	catchUp := func() {
		for _, notice := range dir.Notices(notified) {
			notified = notice.Number
			notify(notice)
		}
	}
	l := launch{Pool: p, id: id, dir: dir, socket: runnerSocket, prepare: prepare}
	for {
		v, ended := dir.Verdict()
		if !ended && runnerSocket.Follow(ctx, p.handoff, catchUp) == nil {
			v, ended = dir.Verdict()
			l.since = time.Now()
		}
		if !ended && ctx.Err() == nil {
			v, ended = l.settle(ctx)
		}
		catchUp()
		if ended {
			return v, nil
		}
		if err := timer.Sleep(ctx, l.pause()); err != nil {
			return verdict.Verdict{}, err
		}
	}
}

// launch is what one call of Run has done about a run with no runner to follow.
type launch struct {
	*Pool
	id      string
	dir     record.Dir
	socket  control.Socket
	prepare func(context.Context) (Job, error)

	starts         int
	since, checked time.Time
	failure        error
}

func (l *launch) pause() time.Duration {
	if l.since.IsZero() {
		l.since = time.Now()
	}
	return min(max(time.Since(l.since)/8, minPause), maxPause)
}

// settle ends the run if no runner ever will, and otherwise sees to it that one
// is on its way.
func (l *launch) settle(ctx context.Context) (v verdict.Verdict, ended bool) {
	lock := l.dir.Lock()
	free, err := lock.TryLock()
	if err != nil {
		return l.LaunchFault(err), true
	}
	if !free {
		return v, false
	}
	v, ended = l.conclude(ctx)
	_ = lock.Unlock()
	if !ended {
		l.failure = l.start(ctx)
	}
	return v, ended
}

// conclude needs the run's lock, which keeps a late runner from starting meanwhile.
func (l *launch) conclude(ctx context.Context) (v verdict.Verdict, ended bool) {
	if v, ended = l.dir.Verdict(); ended {
		return v, true
	}
	switch {
	case l.dir.Started():
		v = runner.Salvage(ctx, l.dir, l.handoff)
		if ctx.Err() != nil {
			return v, false
		}
	case l.dir.Cancelled():
		v = verdict.Verdict{Outcome: verdict.Cancelled, Reason: "cancelled before it began"}
	case l.failure != nil:
		v = l.LaunchFault(l.failure)
	default:
		return v, false
	}
	// On a full disk the verdict still holds, and the caller will record it.
	_ = l.dir.Finish(v)
	return v, true
}

// start launches a runner, unless the last one may still be starting.
func (l *launch) start(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case l.starts == 0:
		if err := l.writeSpec(ctx); err != nil {
			return err
		}
	case time.Since(l.checked) < startCheck:
		return nil
	case time.Since(l.since) > startLimit:
		return fmt.Errorf("the runner did not answer within %s", startLimit)
	case l.tmux.Has(ctx, session(l.id)):
		l.checked = time.Now()
		return nil
	case l.starts == maxStarts:
		return fmt.Errorf("the runner exited as soon as it started; check that programs may run from %s, and see %s", l.programs.dir, l.dir.Log())
	}
	program, err := l.programs.sentinel()
	if err != nil {
		return err
	}
	err = l.tmux.Start(ctx, session(l.id), program, "runner", l.dir.Spec())
	l.starts++
	l.since, l.checked = time.Now(), time.Now()
	return err
}

func (l *launch) writeSpec(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	l.preparing.Store(l.id, stop)
	defer l.preparing.Delete(l.id)
	// Cancel may have come just before it could find this run.
	if l.dir.Cancelled() {
		return context.Canceled
	}
	job, err := l.prepare(ctx)
	if err == nil {
		err = checkSpace(l.stateDir, job.Config.Sentinel.Retention.MinFreeBytes)
	}
	if err != nil {
		return err
	}
	return runner.Spec{Job: job, Speed: l.speed, StateDir: l.stateDir, Socket: l.socket}.Write(l.dir)
}

// LaunchFault is the verdict, masked, of a run that could not begin.
func (p *Pool) LaunchFault(cause error) verdict.Verdict {
	return verdict.Faulted(runner.FaultOf(cause), errors.New(text.Line(p.secrets.String(cause.Error()))))
}
