package core

import "time"

// FollowUp says what a further run of an attempt answers.
type FollowUp string

const (
	AfterCI     FollowUp = "ci"
	AfterReview FollowUp = "review"
)

func (d *decision) followUpFailed(sig *Signal, reason string) {
	if sig.Round.FollowUp == AfterCI {
		d.answerCI(sig, "the follow-up failed: "+reason, "")
		return
	}
	d.fail(sig, "the review could not be addressed: "+reason)
}

// FollowUpRequested queues a further run of the last attempt, or a new attempt if
// that one was another sentinel's.
type FollowUpRequested struct {
	Kind   FollowUp `json:"kind"`
	Reason string   `json:"reason"`
	// Text is what the run must answer. Without any, the last one's stands.
	Text   string `json:"text,omitempty"`
	Review int64  `json:"review,omitempty"`
	// NotBefore begins it with a cooldown.
	NotBefore time.Time `json:"not_before,omitzero"`
}

// Type implements Change.
func (*FollowUpRequested) Type() string { return "follow_up.requested" }

func (c *FollowUpRequested) apply(_ *State, sig *Signal, _ Event) {
	if sig.enter(Queued, c.Reason, c.NotBefore); !c.NotBefore.IsZero() {
		sig.Phase = Cooldown
	}
	r := &sig.Round
	if r.FollowUp, r.Faults = c.Kind, 0; !r.Elsewhere && len(r.Attempts) > 0 {
		r.last().Spent = false
	}
	if c.Kind == AfterCI {
		r.CIFollowUps++
		return
	}
	r.ReviewFollowUps, r.CI, sig.LastReview = r.ReviewFollowUps+1, "", c.Review
}
