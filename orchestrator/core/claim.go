package core

import (
	"slices"
	"time"

	"sentinel/dispatch/claim"
)

// Claim is what is known of the record by which sentinels share a signal.
type Claim struct {
	Mine bool `json:"mine,omitempty"`
	// Holder names the other sentinel that has it.
	Holder  string    `json:"holder,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// Want is a claim to take, renew or check.
type Want struct {
	// Round is the signal's own count, which other sentinels do not share.
	Round int
	claim.Want
}

func (c Claim) good(rules Rules, now time.Time) bool {
	return c.Mine && c.Expires.After(now.Add(rules.ClaimPeriod()/3))
}

// lapsed reports whether another sentinel may have taken over unnoticed.
func (c Claim) lapsed(now time.Time) bool { return c.Mine && now.After(c.Expires) }

// want returns a claim that lasts one period past the signal's deadline or
// cooldown. next is the run that it is about to get, if any.
func (r Rules) want(sig *Signal, next *Run, now time.Time) Want {
	ends := []time.Time{now, sig.Round.NotBefore}
	// A check records nothing, so it must not shorten the claim behind the state's back.
	if sig.Claim.Mine {
		ends = append(ends, sig.Claim.Expires.Add(-r.ClaimPeriod()))
	}
	if next != nil {
		ends = append(ends, now.Add(r.Scale(next.Timeout+r.Verification)))
	} else if sig.Live != nil {
		ends = append(ends, sig.Live.Started.Add(r.Scale(sig.Live.Timeout+r.Verification)))
	}
	return Want{Round: sig.Round.Number, Want: claim.Want{
		Work: sig.work(), Expires: slices.MaxFunc(ends, time.Time.Compare).Add(r.ClaimPeriod()),
		Period: r.ClaimPeriod(), StealAfter: r.StealAfter, Force: sig.Round.Steal,
	}}
}

// Claimed is the answer to a Want.
type Claimed struct {
	About
	Round int
	Claim Claim
	// Last is the newest work that any sentinel has ended. Finished is set when
	// that, which Claim.Holder did, leaves this round nothing to do.
	Last     claim.Ending
	Finished bool
}

// Answer makes an input of what the tracker said to a signal's Want.
func (w Want) Answer(signal string, r claim.Result) Claimed {
	in := Claimed{About: About{Signal: signal}, Round: w.Round, Last: r.Last, Finished: r.State == claim.Finished}
	if in.Claim = (Claim{Mine: r.State == claim.Mine, Expires: r.Expires}); !in.Claim.Mine {
		in.Claim.Holder = r.Holder
	}
	return in
}

// Granted is the answer when the claim is free.
func (e Take) Granted() Claimed {
	return e.Want.Answer(e.Signal, claim.Result{State: claim.Mine, Expires: e.Want.Expires})
}

func (in Claimed) decide(d *decision) error {
	sig := d.state.Signals[in.Signal]
	if sig == nil {
		return nil
	}
	// A round goes on from the last one, whoever worked that. A follow-up is
	// already past it.
	var left claim.Trace
	if !sig.Claim.Mine && sig.Round.ReviewFollowUps == 0 {
		left = in.Last.Trace
	}
	switch {
	case !sig.Active():
		// The round was cancelled while its claim was on the way.
		if in.Claim.Mine && !sig.finishing() {
			d.finishClaim(sig, sig.Phase, left)
		}
	case sig.Round.Number != in.Round:
		// The claim is ours to give back, though it must be taken again for this round.
		if in.Claim.Mine && !sig.Claim.Mine && !sig.finishing() {
			d.emit(sig.ID, &ClaimTaken{Left: left})
		}
	case in.Finished:
		phase := Phase(in.Last.Outcome)
		if phase != Succeeded && phase != Cancelled && phase != Refused {
			phase = Failed
		}
		d.emit(sig.ID, &RoundEnded{Phase: phase, Reason: "already worked by " + in.Claim.Holder, Elsewhere: true, Theirs: in.Last})
	case in.Claim.Mine:
		if !sig.Claim.Mine || !in.Claim.Expires.Equal(sig.Claim.Expires) {
			d.emit(sig.ID, &ClaimTaken{Expires: in.Claim.Expires, Left: left})
		}
	case in.Claim.Holder != sig.Claim.Holder || d.now.After(sig.Claim.Expires) && in.Claim.Expires.After(d.now):
		d.emit(sig.ID, &ClaimHeld{Holder: in.Claim.Holder, Expires: in.Claim.Expires})
		if sig.publishing() || sig.Phase == Watching {
			d.emit(sig.ID, &SignalRequeued{})
		}
	}
	return nil
}

func (s *Signal) finishing() bool {
	return slices.ContainsFunc(s.Outbox, func(w Write) bool { return w.Kind == FinishClaim })
}

// finishClaim takes what earlier work left, if the signal has yet to hear of that.
func (d *decision) finishClaim(sig *Signal, phase Phase, left claim.Trace) {
	d.queue(sig, Write{Kind: FinishClaim, Ending: claim.Ending{Work: sig.work(), Trace: left, Outcome: string(phase)}})
}

// ClaimTaken records a claim taken or renewed.
type ClaimTaken struct {
	// Expires is zero for a claim that was taken for an earlier round.
	Expires time.Time `json:"expires,omitzero"`
	// Left is what the work before it left.
	Left claim.Trace `json:"left,omitzero"`
}

// Type implements Change.
func (*ClaimTaken) Type() string { return "claim.taken" }

func (c *ClaimTaken) apply(_ *State, sig *Signal, _ Event) {
	sig.Claim, sig.Round.Steal = Claim{Mine: true, Expires: c.Expires}, sig.Round.Steal && c.Expires.IsZero()
	sig.inherit(c.Left)
}

// ClaimHeld records that another sentinel has the claim.
type ClaimHeld struct {
	Holder  string    `json:"holder"`
	Expires time.Time `json:"expires"`
}

// Type implements Change.
func (*ClaimHeld) Type() string { return "claim.held" }

func (c *ClaimHeld) apply(_ *State, sig *Signal, _ Event) {
	sig.Claim = Claim{Holder: c.Holder, Expires: c.Expires}
}
