// Package core holds every rule about admission, escalation, cooldown, budget
// and publication. It does no I/O and reads no clock.
//
// State is a fold of Apply over events. Decide turns an input into events, and
// Owed says what a state still asks of the outside world. The one ordering
// rule: store the events before carrying out anything that Owed returns for
// the state they lead to. Every effect is idempotent, so a restart needs no
// rules of its own.
//
// The ledger stores events and state as JSON: a name here, once released,
// keeps its meaning.
package core

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/verdict"
)

// State is what the events so far add up to.
type State struct {
	// Seq is the number of the last event applied.
	Seq    uint64
	Global Global
	// Signals must hold every open signal, and any other that the next input names.
	Signals map[string]*Signal
}

// NewState returns the state before the first event.
func NewState() *State { return &State{Signals: map[string]*Signal{}} }

// Global is the part of the state that belongs to no one signal.
type Global struct {
	Repo Repository `json:"repo,omitzero"`
	// Owner names this sentinel in its claims.
	Owner string `json:"owner,omitempty"`
	// Time is when the last event happened.
	Time  time.Time `json:"time,omitzero"`
	Spend []Spend   `json:"spend,omitempty"`
	Pause *Pause    `json:"pause,omitempty"`
	Cap   Cap       `json:"cap,omitzero"`
	// Outage says why polls are failing.
	Outage Trouble `json:"outage,omitzero"`
}

// Repository identifies the repository by a number, which survives a rename.
type Repository struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// Trouble is something that is wrong and is being retried.
type Trouble struct {
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

// Pause stops dispatch. After Until one run may try, and if it gets through
// the pause ends.
type Pause struct {
	Trouble
	// Fault is empty for an operator's pause, which has no Until.
	Fault verdict.Fault `json:"fault,omitempty"`
	Until time.Time     `json:"until,omitzero"`
	// Count is how many tries have met the fault, and Seq is the latest's event.
	Count int    `json:"count"`
	Seq   uint64 `json:"seq"`
}

// Holds reports whether there is a pause that lets no run try yet.
func (p *Pause) Holds(now time.Time) bool {
	return p != nil && (p.Until.IsZero() || now.Before(p.Until))
}

// Cap says which budget keeps work queued.
type Cap struct {
	Reason string `json:"reason,omitempty"`
	// Until is zero when the cap lifts as soon as a running attempt ends.
	Until time.Time `json:"until,omitzero"`
}

// oldestFirst returns the signals that keep accepts, in the order of their labels.
func (s *State) oldestFirst(keep func(*Signal) bool) []*Signal {
	var kept []*Signal
	for _, sig := range s.Signals {
		if keep(sig) {
			kept = append(kept, sig)
		}
	}
	slices.SortFunc(kept, func(a, b *Signal) int {
		return cmp.Or(a.Round.At.Compare(b.Round.At), cmp.Compare(a.Round.EventID, b.Round.EventID), cmp.Compare(a.Born, b.Born))
	})
	return kept
}

// Running reports whether any run holds a slot.
func (s *State) Running() bool {
	for _, sig := range s.Signals {
		if sig.Live != nil {
			return true
		}
	}
	return false
}

// IsLive reports whether the named run holds a slot.
func (s *State) IsLive(run string) bool {
	sig := s.Signals[run[:max(strings.LastIndexByte(run, '-'), 0)]]
	return sig != nil && sig.Live != nil && sig.Live.ID == run
}
