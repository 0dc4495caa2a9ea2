package orchestrator

import (
	"context"
	"errors"
	"time"

	"sentinel/orchestrator/core"
)

// request is a function to run on the loop, and who waits for it to be durable.
type request struct {
	do   func(now time.Time) ([]core.Event, error)
	done chan error
}

func (l *loop) stepping(in core.Input) request {
	return request{done: make(chan error, 1), do: func(now time.Time) ([]core.Event, error) {
		return l.journal.Step(l.state, l.rules, in, now)
	}}
}

// submit returns once the input's events are durable.
func (l *loop) submit(ctx context.Context, in core.Input) error { return l.await(ctx, l.stepping(in)) }

// read runs a function on the loop. It must neither change the state nor keep it.
func (l *loop) read(ctx context.Context, use func(*core.State, core.Rules)) error {
	done := make(chan struct{})
	select {
	case l.readers <- func() { use(l.state, l.rules); close(done) }:
		<-done
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// adjust runs a function that changes the loop, and then takes a turn.
func (l *loop) adjust(ctx context.Context, do func()) error {
	return l.await(ctx, request{done: make(chan error, 1), do: func(time.Time) ([]core.Event, error) {
		do()
		return nil, nil
	}})
}

// choreEnded tells a single pass that it has one thing less to wait for.
func (l *loop) choreEnded(ctx context.Context, failure error) error {
	return l.adjust(ctx, func() { l.chores, l.choreFailure = l.chores-1, errors.Join(l.choreFailure, failure) })
}

// setRules must run on the loop. A drain outlasts any change of rules.
func (l *loop) setRules(rules core.Rules) {
	rules.Closed = l.rules.Closed
	l.rules = rules
}

// drain admits nothing more, and ends the loop once the live runs have been stopped.
func (l *loop) drain(ctx context.Context) error {
	r := l.stepping(core.Interrupt{})
	interrupt := r.do
	r.do = func(now time.Time) ([]core.Event, error) {
		l.rules.Closed = true
		return interrupt(now)
	}
	return l.await(ctx, r)
}

func (l *loop) await(ctx context.Context, r request) error {
	select {
	case l.inbox <- r:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		// An input can end the very effect that sent it.
		if len(r.done) > 0 {
			return <-r.done
		}
		return ctx.Err()
	}
}
