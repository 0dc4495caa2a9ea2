// Package journal keeps the core's events in the ledger, each commit with the
// rows that it changed: state, cards for lists, and statistics. Start-up reads
// only the open signals' rows, so it does not grow with history.
package journal

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
)

// Journal is a ledger that holds sentinel's events.
type Journal struct{ *ledger.Ledger }

// Load returns the state with its open signals.
func (j Journal) Load() (state *core.State, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		state, err = load(s)
		return err
	})
	return state, err
}

func load(s *ledger.Snapshot) (*core.State, error) {
	state := core.NewState()
	global, err := loadGlobal(s)
	if err != nil {
		return nil, err
	}
	state.Seq, state.Global = s.Last(), global
	for id, value := range s.Rows(openTable, "") {
		sig, err := decodeSignal(value)
		if err != nil {
			return nil, err
		}
		state.Signals[id] = sig
	}
	return state, nil
}

func loadGlobal(s *ledger.Snapshot) (g core.Global, err error) {
	if s.Last() > 0 {
		if err := json.Unmarshal(s.Row(globalTable, ""), &g); err != nil {
			return g, fmt.Errorf("reading the ledger's state: %w", err)
		}
	}
	return g, nil
}

// Now is the wall clock's time, as the ledger will give it back.
func Now() time.Time { return time.Now().UTC().Round(0) }

// Step is core.Step, after adding to the state the signals that the input names.
func (j Journal) Step(state *core.State, rules core.Rules, in core.Input, now time.Time) ([]core.Event, error) {
	for _, id := range in.Names() {
		if state.Signals[id] != nil {
			continue
		}
		sig, err := j.Signal(id)
		if err != nil {
			return nil, err
		}
		if sig != nil {
			state.Signals[id] = sig
		}
	}
	return core.Step(state, rules, in, now)
}

// Commit stores events that have been applied to the state, and then drops
// from the state the signals that are not open. After an error it may be
// called again with the same events.
func (j Journal) Commit(state *core.State, events []core.Event) error {
	if len(events) > 0 {
		records := make([]ledger.Record, len(events))
		for i, e := range events {
			data, err := json.Marshal(e.Change)
			if err != nil {
				return err
			}
			records[i] = ledger.Record{Seq: e.Seq, Time: e.Time, Type: e.Change.Type(), Stream: e.Signal, Data: data}
		}
		rows, err := j.changedRows(state, events)
		if err != nil {
			return err
		}
		if err := j.Append(records, rows); err != nil {
			return err
		}
	}
	for id, sig := range state.Signals {
		if !sig.Open() {
			delete(state.Signals, id)
		}
	}
	return nil
}

// Full reports whether Commit failed for want of space. bbolt keeps only the
// text of some causes.
func Full(err error) bool {
	return slices.ContainsFunc([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}, func(cause syscall.Errno) bool {
		return strings.Contains(err.Error(), cause.Error())
	})
}

func decodeSignal(value []byte) (*core.Signal, error) {
	sig := new(core.Signal)
	if err := json.Unmarshal(value, sig); err != nil {
		return nil, fmt.Errorf("reading a signal from the ledger: %w", err)
	}
	return sig, nil
}

func decodeEvent(r ledger.Record) (core.Event, error) {
	change := core.NewChange(r.Type)
	if change == nil {
		return core.Event{}, fmt.Errorf("event %d has the type %q, which this sentinel does not know; upgrade sentinel", r.Seq, r.Type)
	}
	if err := json.Unmarshal(r.Data, change); err != nil {
		return core.Event{}, fmt.Errorf("event %d: %w", r.Seq, err)
	}
	return core.Event{Seq: r.Seq, Time: r.Time, Signal: r.Stream, Change: change}, nil
}
