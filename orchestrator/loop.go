package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"sentinel/internal/timer"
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
	// readers is not buffered, so a function that was handed over has been called at once.
	readers chan func()
	// changed is closed and replaced after each commit.
	changed atomic.Pointer[chan struct{}]
	// halted says why commits are failing.
	halted atomic.Pointer[core.Trouble]
	// chores counts the polls and the sweep that a single pass has yet to hear
	// of, and choreFailure says how they went.
	chores       int
	choreFailure error
}

// maxBatch bounds the requests that share one commit.
const maxBatch = 256

func newLoop(j journal.Journal, state *core.State, rules core.Rules, o Options, perform performer) *loop {
	l := &loop{Options: o, journal: j, state: state, rules: rules, crew: newCrew(perform, o.Log)}
	l.inbox, l.readers = make(chan request, maxBatch), make(chan func())
	l.changed.Store(new(make(chan struct{})))
	return l
}

// run begins with the given inputs. It gives stop the reason for its end before
// it waits for the workers, since some see a step through until the engine stops.
func (l *loop) run(ctx context.Context, stop context.CancelCauseFunc, first ...core.Input) {
	var batch []request
	for _, in := range first {
		batch = append(batch, l.stepping(in))
	}
	for ctx.Err() == nil {
		now, err := l.turn(ctx, batch)
		if err == nil {
			err = l.finished(l.crew.reconcile(ctx, core.Owed(l.state, l.rules, now)), now)
		}
		if err != nil {
			stop(err)
			break
		}
		batch = l.gather(ctx, now)
	}
	l.crew.dismiss()
}

// gather serves readers until there is a reason for another turn, whose cost
// grows with the queue. It returns the requests that are waiting then.
func (l *loop) gather(ctx context.Context, now time.Time) (batch []request) {
	var alarm <-chan time.Time
	if wake := core.Wake(l.state, l.rules, now); !wake.IsZero() {
		alarm = time.After(wake.Sub(now))
	}
	for {
		select {
		case read := <-l.readers:
			read()
			continue
		case <-ctx.Done():
		case <-alarm:
		case <-l.crew.changed:
		case r := <-l.inbox:
			batch = append(batch, r)
		}
		for len(l.inbox) > 0 && len(batch) < maxBatch {
			batch = append(batch, <-l.inbox)
		}
		return batch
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
		if err := timer.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

// finished returns why the loop should end, if it should.
func (l *loop) finished(crew standing, now time.Time) error {
	// A run that cannot be collected has no agent left to stop.
	if l.rules.Closed && (!l.state.Running() || !crew.busy) {
		return errStopped
	}
	if l.Mode != Once || l.chores > 0 {
		return nil
	}
	soon, blocked := core.Stalled(l.state, l.rules, now)
	switch {
	case crew.busy || soon:
		return nil
	case crew.stuck != nil || l.choreFailure != nil:
		return errors.Join(l.choreFailure, crew.stuck)
	case blocked != "":
		return errors.New(blocked)
	}
	return errStopped
}
