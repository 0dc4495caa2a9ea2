package core

import (
	"cmp"
	"fmt"

	"sentinel/sources"
)

// Polled is what a source found.
type Polled struct{ Batch sources.Batch }

// Names implements Input.
func (in Polled) Names(g Global) (ids []string) {
	for _, t := range in.Batch.Triggers {
		ids = append(ids, SignalID(g.Repo.ID, t.Key))
	}
	return ids
}

func (in Polled) decide(d *decision) error {
	repo := d.state.Global.Repo
	for _, t := range in.Batch.Triggers {
		id := SignalID(repo.ID, t.Key)
		sig := d.state.Signals[id]
		switch {
		case t.Waiting != "":
			if sig == nil {
				d.emit(id, &SignalSeen{Subject: subject(repo, t), Reason: t.Waiting})
			}
		case sig == nil || sig.Round.Number == 0 && sig.Next == nil || t.EventID > sig.LastTrigger():
			d.emit(id, &SignalReceived{Repo: repo.Name, Trigger: t})
		}
	}
	for _, gone := range in.Batch.Gone {
		if sig := d.state.Signals[SignalID(repo.ID, gone.Key)]; sig != nil && sig.needsLabel() {
			d.end(sig, &RoundEnded{Phase: Cancelled, Reason: gone.Reason, Unlabelled: true}, quietly)
		}
	}
	return nil
}

func subject(repo Repository, t sources.Trigger) Subject {
	return Subject{Repo: repo.Name, Issue: t.Issue, Label: t.Label, Title: t.Title, URL: t.URL}
}

// needsLabel reports whether taking the label off would cancel something. The
// answer to a review depends on the pull request instead.
func (s *Signal) needsLabel() bool {
	return s.Active() && !s.Round.Unlabelled && s.Round.ReviewFollowUps == 0
}

// Labelled returns the signals whose labels a poll must confirm.
func Labelled(s *State) (keys []sources.Key) {
	for _, sig := range s.oldestFirst((*Signal).needsLabel) {
		keys = append(keys, sources.Key{Issue: sig.Issue, Label: sig.Label})
	}
	return keys
}

// Kickoff starts work by hand, on an issue or, if the trigger names none, a task.
type Kickoff struct {
	About
	Trigger sources.Trigger
	Manual  Manual
}

func (in Kickoff) decide(d *decision) error {
	if sig := d.state.Signals[in.Signal]; sig != nil {
		if sig.Active() && sig.Round.Number > 0 || sig.Next != nil {
			return fmt.Errorf("%s is already %s; wait for it, or run `sentinel cancel %[1]s` first", sig.ID, sig.Phase)
		}
		in.Trigger.EventID = max(in.Trigger.EventID, sig.LastTrigger())
	}
	in.Trigger.At = d.now
	d.emit(in.Signal, &SignalReceived{Repo: d.state.Global.Repo.Name, Trigger: in.Trigger, Manual: &in.Manual})
	return nil
}

// Retry asks for a new round on the text that was last approved.
type Retry struct {
	About
	Steal bool
}

func (in Retry) decide(d *decision) error {
	sig, err := d.named(in.Signal)
	switch {
	case err != nil:
		return err
	case sig.Round.Number == 0 || sig.Round.Refusal != "":
		return fmt.Errorf("%s was never approved (%s); have someone with write access apply the label afresh", sig.ID, sig.Reason)
	case sig.Claim.Holder != "" && sig.Active() && !in.Steal:
		return fmt.Errorf("%s is claimed by %s; add --steal to take it over", sig.ID, sig.Claim.Holder)
	case sig.Next != nil || sig.Active() && sig.Phase != Cooldown && sig.Claim.Holder == "":
		return fmt.Errorf("%s is still %s; wait for it, or run `sentinel cancel %[1]s` first", sig.ID, sig.Phase)
	}
	d.emit(sig.ID, &SignalRetried{Steal: in.Steal})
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

func (d *decision) named(id string) (*Signal, error) {
	if sig := d.state.Signals[id]; sig != nil {
		return sig, nil
	}
	return nil, fmt.Errorf("there is no signal %s; `sentinel status` lists them", id)
}

// SignalSeen records a label whose checks could not be made yet.
type SignalSeen struct {
	Subject
	Reason string `json:"reason"`
}

// Type implements Change.
func (*SignalSeen) Type() string { return "signal.seen" }

func (c *SignalSeen) apply(_ *State, sig *Signal, e Event) {
	sig.Subject, sig.Reason, sig.Round.At = c.Subject, c.Reason, e.Time
}

// SignalReceived pins a request and the text that it approved.
type SignalReceived struct {
	Repo    string          `json:"repo,omitempty"`
	Trigger sources.Trigger `json:"trigger"`
	Manual  *Manual         `json:"manual,omitempty"`
}

// Type implements Change.
func (*SignalReceived) Type() string { return "signal.received" }

func (c *SignalReceived) apply(_ *State, sig *Signal, e Event) {
	t, byHand := c.Trigger, c.Manual != nil
	sig.Subject = subject(Repository{Name: c.Repo}, t)
	sig.Next = &Request{
		EventID: t.EventID, At: cmp.Or(t.At, e.Time), Refusal: t.Refusal,
		Manual: c.Manual, Again: byHand, Unlabelled: byHand,
	}
}

// SignalRetried repeats the last request.
type SignalRetried struct {
	Steal bool `json:"steal,omitempty"`
}

// Type implements Change.
func (*SignalRetried) Type() string { return "signal.retried" }

func (c *SignalRetried) apply(_ *State, sig *Signal, e Event) {
	next := sig.Round.Request
	next.At, next.Again, next.Steal = e.Time, true, c.Steal
	sig.Next = &next
}
