package core

import (
	"slices"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/verdict"
)

// turnRounds begins the rounds that have been asked for. A round under way is
// cancelled first, unless it has only its result left to publish.
func (d *decision) turnRounds() {
	for _, sig := range d.state.oldestFirst(func(sig *Signal) bool { return sig.Next != nil && !sig.publishing() && d.rules.knows(sig) }) {
		switch {
		case sig.Active() && sig.Round.Number > 0:
			d.end(sig, &RoundEnded{Phase: Cancelled, Reason: "a new round was asked for"}, quietly)
		case sig.Live == nil:
			d.emit(sig.ID, &RoundStarted{Number: sig.Round.Number + 1, Proof: d.rules.playbook(sig).Proof})
			if sig.Next.Refusal != "" {
				d.emit(sig.ID, &RoundEnded{Phase: Refused, Reason: sig.Next.Refusal})
			}
		}
	}
}

// telling says whether the end of a round is worth a comment.
type telling bool

const (
	quietly    telling = false
	withReport telling = true
)

func (d *decision) end(sig *Signal, ended *RoundEnded, tell telling) {
	d.emit(sig.ID, ended)
	if sig.Task() {
		return
	}
	if tell {
		if on := sig.audience(); on != 0 {
			w := Write{Kind: Comment, On: on}
			// A success had its claim checked for the push.
			if sig.Claim.Mine && ended.Phase != Succeeded {
				w.Claimed, w.Ending.Work = true, sig.work()
			}
			d.queue(sig, w)
		}
		d.notify(Notification{Signal: sig.ID})
	}
	if sig.Claim.Mine {
		d.finishClaim(sig, ended.Phase, claim.Trace{})
	}
}

// cancel ends a round, and drops any request for the next.
func (d *decision) cancel(sig *Signal, reason string) {
	d.end(sig, &RoundEnded{Phase: Cancelled, Reason: reason, Withdrawn: true}, quietly)
}

func (d *decision) fail(sig *Signal, reason string) {
	d.end(sig, &RoundEnded{Phase: Failed, Reason: reason}, withReport)
}

// audience is the issue, or the pull request once a reviewer has spoken there
// or where there is no issue.
func (s *Signal) audience() int {
	if s.Round.ReviewFollowUps > 0 || s.Issue == 0 && s.Pull.Open() {
		return s.Pull.Number
	}
	return s.Issue
}

// enter moves the signal on, which ends whatever it was waiting out.
func (s *Signal) enter(phase Phase, reason string, notBefore time.Time) {
	s.Phase, s.Reason, s.Round.NotBefore, s.Delay = phase, reason, notBefore, Trouble{}
}

// dropResult forgets a result that has not been published.
func (s *Signal) dropResult() {
	s.Outbox = slices.DeleteFunc(s.Outbox, func(w Write) bool { return w.Kind.publishes() })
}

// RoundStarted takes up the signal's waiting request.
type RoundStarted struct {
	Number int           `json:"number"`
	Proof  verdict.Proof `json:"proof"`
}

// Type implements Change.
func (*RoundStarted) Type() string { return "round.started" }

func (c *RoundStarted) apply(_ *State, sig *Signal, _ Event) {
	sig.Round, sig.Next, sig.Claim = Round{Number: c.Number, Request: *sig.Next, Proof: c.Proof}, nil, Claim{}
	sig.enter(Queued, "", time.Time{})
}

// RoundEnded gives a round its final state.
type RoundEnded struct {
	Phase  Phase  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Unlabelled is set when the label or the issue went away.
	Unlabelled bool `json:"unlabelled,omitempty"`
	// Elsewhere is set when another sentinel ended it, and Theirs says how far that one got.
	Elsewhere bool         `json:"elsewhere,omitempty"`
	Theirs    claim.Ending `json:"theirs,omitzero"`
	// Withdrawn is set when a request that waits for this round goes with it.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Type implements Change.
func (*RoundEnded) Type() string { return "round.ended" }

func (c *RoundEnded) apply(_ *State, sig *Signal, _ Event) {
	sig.enter(c.Phase, c.Reason, time.Time{})
	sig.dropResult()
	sig.Claim, sig.Round.FollowUp, sig.Round.Elsewhere = Claim{}, "", c.Elsewhere
	sig.Round.Unlabelled = sig.Round.Unlabelled || c.Unlabelled
	if c.Withdrawn {
		sig.Next = nil
	}
	if r, theirs := &sig.Round, c.Theirs; c.Elsewhere {
		r.EventID, r.Again, r.ReviewFollowUps = max(r.EventID, theirs.Event), theirs.Again, theirs.Review
		sig.inherit(theirs.Trace)
	}
}

// CooldownStarted uses up an attempt.
type CooldownStarted struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

// Type implements Change.
func (*CooldownStarted) Type() string { return "cooldown.started" }

func (c *CooldownStarted) apply(_ *State, sig *Signal, _ Event) {
	sig.enter(Cooldown, c.Reason, c.Until)
	sig.Round.last().Spent, sig.Round.Faults = true, 0
}

// SignalRequeued sends a signal back to the queue, with no attempt used.
type SignalRequeued struct {
	Reason    string    `json:"reason,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// Fault counts towards the limit on infrastructure failures.
	Fault bool `json:"fault,omitempty"`
}

// Type implements Change.
func (*SignalRequeued) Type() string { return "signal.requeued" }

func (c *SignalRequeued) apply(_ *State, sig *Signal, _ Event) {
	sig.enter(Queued, c.Reason, c.NotBefore)
	sig.dropResult()
	if c.Fault {
		sig.Round.Faults++
	}
}
