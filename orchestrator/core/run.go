package core

import (
	"fmt"
	"time"

	"sentinel/dispatch/verdict"
)

// Ran is the end of a run.
type Ran struct {
	About
	RunEnded
	// Refusal is set when sentinel would not build on the signal's branch.
	Refusal string
}

func (in Ran) decide(d *decision) error {
	sig := d.live(in.Signal, in.Run)
	if sig == nil {
		return nil
	}
	v := in.Verdict
	d.emit(sig.ID, &in.RunEnded)
	// A model that an operator mistyped is no reason to hold up the rest.
	mistyped := v.Fault == verdict.Model && sig.Round.Manual != nil && sig.Round.Manual.Model != ""
	if !mistyped {
		d.reviewPause(sig.Live, v)
	}
	switch {
	case !sig.Active():
	case sig.Claim.Holder != "":
		d.emit(sig.ID, &SignalRequeued{})
	case in.Refusal != "":
		d.end(sig, &RoundEnded{Phase: Refused, Reason: in.Refusal}, quietly)
	case v.Outcome == verdict.Succeeded:
		d.publish(sig, in.Head, v.Parent)
	case v.Outcome == verdict.Cancelled:
		d.emit(sig.ID, &SignalRequeued{Reason: "its agent was stopped"})
	case mistyped, v.Fault == verdict.Missing:
		d.fail(sig, v.Reason)
	case v.Outcome == verdict.Infrastructure && v.Fault.Shared():
		d.emit(sig.ID, &SignalRequeued{Reason: v.Reason})
	case v.Outcome == verdict.Infrastructure:
		d.backOff(sig, v.Reason)
	case sig.Round.FollowUp != "":
		d.followUpFailed(sig, v.Reason)
	default:
		d.escalate(sig, v.Reason)
	}
	return nil
}

func (d *decision) live(signal, run string) *Signal {
	if sig := d.state.Signals[signal]; sig != nil && sig.Live != nil && sig.Live.ID == run {
		return sig
	}
	return nil
}

func (d *decision) escalate(sig *Signal, reason string) {
	used, limit := len(sig.Round.Attempts), d.rules.maxAttempts(sig)
	if used >= limit {
		d.fail(sig, reason)
		return
	}
	d.emit(sig.ID, &CooldownStarted{
		Until:  d.after(d.rules.Escalation.Cooldown),
		Reason: fmt.Sprintf("attempt %d of %d failed: %s", used, limit, reason),
	})
}

func (d *decision) backOff(sig *Signal, reason string) {
	if sig.Round.Faults+1 >= maxFaults {
		d.fail(sig, fmt.Sprintf("%d infrastructure failures in a row; the last: %s", maxFaults, reason))
		return
	}
	d.emit(sig.ID, &SignalRequeued{Reason: reason, NotBefore: d.after(firstBackOff << sig.Round.Faults), Fault: true})
}

// Interrupt stops every live run. Their signals queue again.
type Interrupt struct{ everyone }

func (Interrupt) decide(d *decision) error {
	for _, sig := range d.state.oldestFirst(func(sig *Signal) bool { return sig.Live != nil && !sig.Live.Stopping }) {
		d.emit(sig.ID, &RunStopping{Run: sig.Live.ID})
	}
	return nil
}

// RunStarted takes a slot and a share of the budget.
type RunStarted struct{ Run }

// Type implements Change.
func (*RunStarted) Type() string { return "run.started" }

func (c *RunStarted) apply(s *State, sig *Signal, e Event) {
	run := c.Run
	run.Seq, run.Started = e.Seq, e.Time
	sig.Live, sig.Runs = &run, sig.Runs+1
	sig.enter(Running, "", time.Time{})
	if run.Attempt > len(sig.Round.Attempts) {
		sig.Round.Attempts = append(sig.Round.Attempts, Attempt{})
	}
	a := sig.Round.last()
	*a = Attempt{
		Harness: run.Harness, Model: run.Model, Timeout: run.Timeout, Level: run.Level, Unpriced: run.Unpriced,
		CostUSD: a.CostUSD, Elapsed: a.Elapsed,
	}
	put(&s.Global.Turns, sig.RepoID, e.Seq)
	s.Global.spend(e.Time, 1, 0)
}

// RunStopping asks for a run to be ended early.
type RunStopping struct {
	Run string `json:"run"`
}

// Type implements Change.
func (*RunStopping) Type() string { return "run.stopping" }

func (*RunStopping) apply(_ *State, sig *Signal, _ Event) { sig.Live.Stopping = true }

// RunEnded frees a slot.
type RunEnded struct {
	Run     string          `json:"run"`
	Verdict verdict.Verdict `json:"verdict"`
	// Head is sentinel's own commit of a successful result, and where it goes.
	Head Head `json:"head,omitzero"`
}

// Type implements Change.
func (*RunEnded) Type() string { return "run.ended" }

func (c *RunEnded) apply(s *State, sig *Signal, e Event) {
	v, a := c.Verdict, sig.Round.last()
	a.Outcome, a.CostUSD, a.Elapsed = v.Outcome, a.CostUSD+v.CostUSD, a.Elapsed+v.Elapsed
	sig.Live, sig.Delay = nil, Trouble{}
	if v.Outcome == verdict.Succeeded && sig.Active() {
		sig.Round.Evidence = v.Evidence.Grade
	}
	s.Global.spend(e.Time, 0, v.CostUSD)
}
