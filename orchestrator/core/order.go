package core

import (
	"cmp"
	"slices"
	"time"

	"sentinel/sources"
)

// Ordered is a writer's comment, for one of its issue's signals.
type Ordered struct {
	About
	Command sources.Command
}

// Orders addresses a command, given the signals of issues with its number. A
// cancel is for all in the repository, and a retry for the latest.
func Orders(c sources.Command, repo int64, signals []*Signal) (orders []Ordered) {
	signals = slices.DeleteFunc(slices.Clone(signals), func(sig *Signal) bool { return sig.RepoID != repo })
	if c.Verb == sources.Retry && len(signals) > 0 {
		signals = []*Signal{slices.MaxFunc(signals, func(a, b *Signal) int {
			return cmp.Or(a.Round.At.Compare(b.Round.At), cmp.Compare(a.Born, b.Born))
		})}
	}
	for _, sig := range signals {
		orders = append(orders, Ordered{About: About{Signal: sig.ID}, Command: c})
	}
	return orders
}

func (in Ordered) decide(d *decision) error {
	sig, c := d.state.Signals[in.Signal], in.Command
	// An order that is older than the round was about the one before.
	if sig == nil || c.ID <= sig.LastOrder || c.At.Before(sig.Round.At.Truncate(time.Second)) && sig.Round.Number > 0 {
		return nil
	}
	d.emit(sig.ID, &SignalOrdered{Order: c.ID, Actor: c.Actor, Verb: c.Verb})
	switch {
	case c.Verb == sources.Retry:
		_ = d.retry(sig, &SignalRetried{At: c.At}) // one that cannot be followed is only recorded
	case c.Verb == sources.Cancel && sig.wanted():
		d.cancel(sig, "cancelled by "+c.Actor)
	}
	return nil
}

// SignalOrdered records a comment as heard. What it led to, if anything, follows.
type SignalOrdered struct {
	Order int64        `json:"order"`
	Actor string       `json:"actor"`
	Verb  sources.Verb `json:"verb"`
}

// Type implements Change.
func (*SignalOrdered) Type() string { return "signal.ordered" }

func (c *SignalOrdered) apply(_ *State, sig *Signal, _ Event) { sig.LastOrder = c.Order }
