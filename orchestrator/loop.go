package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// loop owns the state. It waits on nothing but the ledger.
type loop struct {
	Options
	journal journal.Journal
	state   *core.State
	rules   core.Rules
	crew    *crew
	inbox   chan request
	// changed is closed and replaced after each commit.
	changed atomic.Pointer[chan struct{}]
	// halted says why commits are failing.
	halted atomic.Pointer[core.Trouble]
	// unpolled and pollFailure tell a single pass how its polls are going.
	unpolled    int
	pollFailure error
}

// request is a function to run on the loop, and who waits for it to be durable.
type request struct {
	do   func(now time.Time) ([]core.Event, error)
	done chan error
}

// maxBatch bounds the requests that share one commit.
const maxBatch = 256

func newLoop(j journal.Journal, state *core.State, rules core.Rules, o Options, perform performer) *loop {
	l := &loop{Options: o, journal: j, state: state, rules: rules, crew: newCrew(perform, o.Log), inbox: make(chan request, maxBatch)}
	l.changed.Store(new(make(chan struct{})))
	return l
}

// run begins with the given inputs.
func (l *loop) run(ctx context.Context, first ...core.Input) error {
	defer l.crew.dismiss()
	var batch []request
	for _, in := range first {
		batch = append(batch, l.stepping(in))
	}
	for {
		now, err := l.turn(ctx, batch)
		if err != nil {
			return err
		}
		l.crew.reconcile(ctx, core.Owed(l.state, l.rules, now))
		if err := l.finished(now); err != nil {
			return err
		}
		var alarm <-chan time.Time
		if wake := core.Wake(l.state, l.rules, now); !wake.IsZero() {
			alarm = time.After(wake.Sub(now))
		}
		batch = batch[:0]
		select {
		case <-ctx.Done():
			return nil
		case <-alarm:
		case <-l.crew.changed:
		case r := <-l.inbox:
			batch = append(batch, r)
		}
		for len(l.inbox) > 0 && len(batch) < maxBatch {
			batch = append(batch, <-l.inbox)
		}
	}
}

// turn handles a batch of requests in one commit.
func (l *loop) turn(ctx context.Context, batch []request) (time.Time, error) {
	now := journal.Now()
	var events []core.Event
	answers := make([]error, len(batch))
	for i, r := range batch {
		var more []core.Event
		more, answers[i] = r.do(now)
		events = append(events, more...)
	}
	events = append(events, core.Advance(l.state, l.rules, now)...)
	if err := l.commit(ctx, events); err != nil {
		return now, err
	}
	for _, e := range events {
		l.Stored(e)
	}
	if len(events) > 0 {
		close(*l.changed.Swap(new(make(chan struct{}))))
	}
	for i, r := range batch {
		r.done <- answers[i]
	}
	return now, nil
}

// commit holds everything up while the disk is full, and loses nothing: agents
// keep their results until they are collected.
func (l *loop) commit(ctx context.Context, events []core.Event) error {
	for try := 0; ; try++ {
		err := l.journal.Commit(l.state, events)
		switch {
		case err == nil && try > 0:
			l.halted.Store(nil)
			l.Log.Info("the ledger can be written again")
			return nil
		case err == nil:
			return nil
		case !journal.Full(err) || l.Mode != Daemon:
			return fmt.Errorf("writing the ledger: %w", err)
		case try == 0:
			halt := core.Trouble{Reason: "the ledger cannot be written; free some disk space: " + err.Error(), Since: journal.Now()}
			l.halted.Store(&halt)
			l.Log.Error("dispatch is paused: " + halt.Reason)
		}
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

// finished returns why the loop should end, if it should.
func (l *loop) finished(now time.Time) error {
	if l.rules.Closed && !l.state.Running() {
		return errStopped
	}
	if l.Mode != Once || l.unpolled > 0 {
		return nil
	}
	busy, stuck := l.crew.standing()
	soon, blocked := core.Stalled(l.state, l.rules, now)
	switch {
	case busy || soon:
		return nil
	case stuck != nil || l.pollFailure != nil:
		return errors.Join(l.pollFailure, stuck)
	case blocked != "":
		return errors.New(blocked)
	}
	return errStopped
}

func (l *loop) stepping(in core.Input) request {
	return request{done: make(chan error, 1), do: func(now time.Time) ([]core.Event, error) {
		return l.journal.Step(l.state, l.rules, in, now)
	}}
}

// submit returns once the input's events are durable.
func (l *loop) submit(ctx context.Context, in core.Input) error { return l.await(ctx, l.stepping(in)) }

// visit runs a function on the loop. It may read the state, but not keep it.
func (l *loop) visit(ctx context.Context, do func(now time.Time)) error {
	return l.await(ctx, request{done: make(chan error, 1), do: func(now time.Time) ([]core.Event, error) {
		do(now)
		return nil, nil
	}})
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
