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

// put sets a key in a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Global is the part of the state that belongs to no one signal.
type Global struct {
	// Repos and Outages are by configured address. The checkout's own is empty.
	Repos map[string]Repository `json:"repos,omitempty"`
	// Outages say why polls are failing.
	Outages map[string]Trouble `json:"outages,omitempty"`
	// Turns holds the event at which each repository last got a run.
	Turns map[int64]uint64 `json:"turns,omitempty"`
	// Owner names this sentinel in its claims.
	Owner string `json:"owner,omitempty"`
	// Time is when the last event happened.
	Time  time.Time `json:"time,omitzero"`
	Spend []Spend   `json:"spend,omitempty"`
	Pause *Pause    `json:"pause,omitempty"`
	Cap   Cap       `json:"cap,omitzero"`
	// CapTold is when a cap was last announced; once a day is enough.
	CapTold time.Time `json:"cap_told,omitzero"`
	// Unavailable says why there is nowhere to run agents.
	Unavailable Trouble `json:"unavailable,omitzero"`
	// Notifications are still to be sent, oldest first.
	Notifications []Notification `json:"notifications,omitempty"`
}

// Repository identifies a repository by a number, which survives a rename.
type Repository struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// CloneURL is GitHub's own address for git.
	CloneURL string `json:"clone_url,omitempty"`
}

// Local stands for the repository of a task: the operator's checkout.
const Local int64 = -1

// Trouble is something that is wrong and is being retried.
type Trouble struct {
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

func trouble(reason string, e Event) Trouble {
	if reason == "" {
		return Trouble{}
	}
	return Trouble{Reason: reason, Since: e.Time}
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

// HasWork reports whether a repository has a signal that may yet need a run.
func (s *State) HasWork(repo int64) bool {
	for _, sig := range s.Signals {
		if sig.RepoID == repo && sig.wanted() {
			return true
		}
	}
	return false
}

// IsLive reports whether the named run holds a slot.
func (s *State) IsLive(run string) bool {
	signal, _ := SplitRunID(run)
	sig := s.Signals[signal]
	return sig != nil && sig.Live != nil && sig.Live.ID == run
}
