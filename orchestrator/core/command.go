package core

import (
	"fmt"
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
	if sig := d.state.Signals[in.Signal]; sig != nil && sig.wanted() && !sig.unchecked() {
		return sig.underWay()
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
		return sig.underWay()
	}
	d.emit(sig.ID, retried)
	return nil
}

func (s *Signal) underWay() error {
	phase := s.Phase
	if !s.Active() {
		phase = Queued // its next round is
	}
	return fmt.Errorf("%s is still %s; wait for it, or run `sentinel cancel %[1]s` first", s.ID, phase)
}

// Cancel ends a signal's round.
type Cancel struct{ About }

func (in Cancel) decide(d *decision) error {
	sig, err := d.named(in.Signal)
	if err != nil {
		return err
	}
	if !sig.wanted() {
		return fmt.Errorf("%s has already ended: it is %s", sig.ID, sig.Phase)
	}
	d.cancel(sig, "cancelled by the operator")
	return nil
}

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
