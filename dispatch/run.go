package dispatch

import (
	"context"
	"errors"
	"time"

	"sentinel/dispatch/runner"
	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/internal/timer"
)

// Run returns the verdict of the run with this id. It collects a run that has
// ended, adopts a live one, and reports a dead one as Lost; only a run that never
// began is prepared and launched. Each of the run's notices is passed to notify,
// from the first. The error is only ever ctx's, and leaves the run alive. Callers
// that ask for the same id at once share one preparation, agent and verdict.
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

// LaunchFault is the verdict, masked, of a run that could not begin.
func (p *Pool) LaunchFault(cause error) verdict.Verdict {
	return verdict.Faulted(runner.FaultOf(cause), errors.New(text.Line(p.secrets.String(cause.Error()))))
}
