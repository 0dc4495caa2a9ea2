package core

import (
	"slices"
	"time"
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
	// Round is the signal's own count, and EventID what other sentinels know it by.
	Round   int
	EventID int64
	Expires time.Time
	Again   time.Time
	Steal   bool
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
	return Want{
		Round: sig.Round.Number, EventID: sig.Round.EventID,
		Expires: slices.MaxFunc(ends, time.Time.Compare).Add(r.ClaimPeriod()),
		Again:   sig.Round.Again, Steal: sig.Round.Steal,
	}
}

// Claimed is the answer to a Want.
type Claimed struct {
	About
	Round int
	Claim Claim
	// Finished is the state in which Claim.Holder ended this round.
	Finished Phase
}

func (in Claimed) decide(d *decision) error {
	sig := d.state.Signals[in.Signal]
	switch {
	case sig == nil:
	case !sig.Active():
		// The round was cancelled while its claim was on the way.
		if in.Claim.Mine && !sig.finishing() {
			d.finishClaim(sig, sig.Phase)
		}
	case sig.Round.Number != in.Round:
		// The claim is ours to give back, though it must be taken again for this round.
		if in.Claim.Mine && !sig.Claim.Mine && !sig.finishing() {
			d.emit(sig.ID, &ClaimTaken{})
		}
	case in.Finished != "":
		phase := in.Finished
		if phase != Succeeded && phase != Cancelled && phase != Refused {
			phase = Failed
		}
		d.emit(sig.ID, &RoundEnded{Phase: phase, Reason: "already worked by " + in.Claim.Holder, Elsewhere: true})
	case in.Claim.Mine:
		if !sig.Claim.Mine || !in.Claim.Expires.Equal(sig.Claim.Expires) {
			d.emit(sig.ID, &ClaimTaken{Expires: in.Claim.Expires})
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

func (d *decision) finishClaim(sig *Signal, phase Phase) {
	d.queue(sig, Write{Kind: FinishClaim, EventID: sig.Round.EventID, Outcome: phase})
}

// ClaimTaken records a claim taken or renewed.
type ClaimTaken struct {
	// Expires is zero for a claim that was taken for an earlier round.
	Expires time.Time `json:"expires,omitzero"`
}

// Type implements Change.
func (*ClaimTaken) Type() string { return "claim.taken" }

func (c *ClaimTaken) apply(_ *State, sig *Signal, _ Event) {
	sig.Claim, sig.Round.Steal = Claim{Mine: true, Expires: c.Expires}, sig.Round.Steal && c.Expires.IsZero()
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
