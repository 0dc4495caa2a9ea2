package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sentinel/sources"
)

// Kickoff starts work by hand, on an issue or, if the trigger names none, a task.
type Kickoff struct {
	About
	Repo    Repository
	Trigger sources.Trigger
	Manual  Manual
}

func (in Kickoff) decide(d *decision) error {
	if sig := d.state.Signals[in.Signal]; sig != nil && (sig.Active() && sig.Round.Number > 0 || sig.Next != nil) {
		return fmt.Errorf("%s is already %s; wait for it, or run `sentinel cancel %[1]s` first", sig.ID, sig.Phase)
	}
	in.Trigger.At = d.now
	d.emit(in.Signal, &SignalReceived{RepoID: in.Repo.ID, Repo: in.Repo.Name, Trigger: in.Trigger, Manual: &in.Manual})
	return nil
}

// Retry asks for a new round on the text that was last approved.
type Retry struct {
	About
	Steal bool
}

func (in Retry) decide(d *decision) error {
	sig, err := d.named(in.Signal)
	if err != nil {
		return err
	}
	return d.retry(sig, &SignalRetried{At: d.now, Steal: in.Steal})
}

func (d *decision) retry(sig *Signal, retried *SignalRetried) error {
	switch {
	case sig.Round.Number == 0 || sig.Round.Refusal != "":
		return fmt.Errorf("%s was never approved (%s); have someone with write access apply the label afresh", sig.ID, sig.Reason)
	case sig.Claim.Holder != "" && sig.Active() && !retried.Steal:
		return fmt.Errorf("%s is claimed by %s; add --steal to take it over", sig.ID, sig.Claim.Holder)
	case sig.Next != nil || sig.Active() && sig.Phase != Cooldown && sig.Claim.Holder == "":
		return fmt.Errorf("%s is still %s; wait for it, or run `sentinel cancel %[1]s` first", sig.ID, sig.Phase)
	}
	d.emit(sig.ID, retried)
	return nil
}

// Cancel ends a signal's round.
type Cancel struct{ About }

func (in Cancel) decide(d *decision) error {
	sig, err := d.named(in.Signal)
	if err != nil {
		return err
	}
	if !sig.Active() {
		return fmt.Errorf("%s has already ended: it is %s", sig.ID, sig.Phase)
	}
	d.end(sig, &RoundEnded{Phase: Cancelled, Reason: "cancelled by the operator"}, quietly)
	return nil
}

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
	case c.Verb == sources.Cancel && sig.Active():
		d.end(sig, &RoundEnded{Phase: Cancelled, Reason: "cancelled by " + c.Actor}, quietly)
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

func (d *decision) named(id string) (*Signal, error) {
	if sig := d.state.Signals[id]; sig != nil {
		return sig, nil
	}
	return nil, fmt.Errorf("there is no signal %s; `sentinel status` lists them", id)
}

// SignalRetried repeats the last request.
type SignalRetried struct {
	At    time.Time `json:"at"`
	Steal bool      `json:"steal,omitempty"`
}

// Type implements Change.
func (*SignalRetried) Type() string { return "signal.retried" }

func (c *SignalRetried) apply(_ *State, sig *Signal, _ Event) {
	next := sig.Round.Request
	next.At, next.Again, next.Steal = c.At, sig.again(c.At), c.Steal
	sig.Next = &next
}
