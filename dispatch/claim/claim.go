// Package claim holds the rules that keep two sentinels on one repository from
// doing the same work, at once or one after the other. It does no I/O and reads
// no clock: package tracker keeps the records on a remote.
package claim

import (
	"cmp"
	"time"
)

// Work names a piece of work in terms that all sentinels share.
type Work struct {
	// Event is the trigger's. A later one has a larger number.
	Event int64 `json:"round"`
	// At is when the work was asked for.
	At time.Time `json:"at,omitzero"`
	// Again is set when a command asked for it, and not the trigger itself.
	Again time.Time `json:"again,omitzero"`
	// Review counts the review follow-ups of that request, this one included.
	Review int `json:"review,omitempty"`
}

// covers reports whether doing w made other needless.
func (w Work) covers(other Work) bool {
	switch {
	case !w.Again.IsZero() && w.Again.Equal(other.Again):
		// One command, whichever triggers each sentinel had heard of by then.
	case other.Event > w.Event:
		return false
	case other.Event < w.Event && (other.Again.IsZero() || other.Again.Before(w.At)):
		// A command that is newer than w counts even if its sentinel missed w's trigger.
		return true
	}
	return cmp.Or(other.Again.Compare(w.Again), cmp.Compare(other.Review, w.Review)) <= 0
}

// Trace is what work leaves for whoever follows its pull request.
type Trace struct {
	Pull int `json:"pull,omitempty"`
	// LastReview is the newest review that has been answered.
	LastReview int64 `json:"last_review,omitempty"`
}

// Ending is how a piece of work ended.
type Ending struct {
	Work
	Trace
	Outcome string `json:"outcome,omitempty"`
}

// Want asks for a claim.
type Want struct {
	Work
	// Expires is when the claim turns stale: one Period after the deadline.
	Expires time.Time
	Period  time.Duration
	// StealAfter takes over another's claim that many periods after its deadline,
	// so 1 does as soon as it is stale. Zero never does.
	StealAfter int
	// Force takes over another's claim, stale or not.
	Force bool
}

func (w Want) steals(expires, now time.Time) bool {
	return w.Force || w.StealAfter > 0 && now.After(expires.Add(time.Duration(w.StealAfter-1)*w.Period))
}

// State says whose a claim is.
type State string

const (
	Mine State = "mine"
	// Held means by another sentinel.
	Held State = "held"
	// Finished means that this work, or later work, has ended.
	Finished State = "finished"
)

// Result answers a Want.
type Result struct {
	State State
	// Holder holds the claim, or finished the work.
	Holder  string
	Expires time.Time
	// Last is the newest work that has ended, if any has.
	Last Ending
}
