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

// FollowUpRequested queues a further run of the last attempt.
type FollowUpRequested struct {
	Kind   FollowUp `json:"kind"`
	Reason string   `json:"reason"`
	// Text is what the run must answer. Without any, the last one's stands.
	Text   string `json:"text,omitempty"`
	Review int64  `json:"review,omitempty"`
}

// Type implements Change.
func (*FollowUpRequested) Type() string { return "follow_up.requested" }

func (c *FollowUpRequested) apply(_ *State, sig *Signal, e Event) {
	sig.enter(Queued, c.Reason, time.Time{})
	r := &sig.Round
	r.FollowUp, r.Faults, r.last().Spent = c.Kind, 0, false
	if c.Kind == AfterCI {
		r.CIFollowUps++
		return
	}
	r.ReviewFollowUps, r.Again, r.CI, sig.LastReview = r.ReviewFollowUps+1, sig.again(e.Time), "", c.Review
}
