package core

import "fmt"

// Reviewed carries the writers' reviews that ask for work.
type Reviewed struct {
	About
	// After is the review that the look began after, and Review is the last.
	After, Review int64
	Text          string
}

func (in Reviewed) decide(d *decision) error {
	sig := d.state.Signals[in.Signal]
	switch {
	case sig == nil || !sig.takesReviews() || in.After != sig.LastReview:
	case sig.Round.ReviewFollowUps >= MaxFollowUps:
		d.emit(sig.ID, &ReviewDeclined{
			Review: in.Review,
			Reason: fmt.Sprintf("this round has had its %d review follow-ups; apply the label afresh for more", MaxFollowUps),
		})
		if !sig.Round.Elsewhere {
			d.queue(sig, Write{Kind: Comment, On: sig.Pull.Number})
		}
	default:
		asked := &FollowUpRequested{Kind: AfterReview, Reason: "a review asks for changes", Text: in.Text, Review: in.Review}
		// The other has the attempt's model and the branch's key, but may be gone for good.
		if sig.Round.Elsewhere {
			asked.Reason, asked.NotBefore = asked.Reason+", and is first left to the sentinel that worked last", d.after(headStart)
		}
		d.emit(sig.ID, asked)
	}
	return nil
}

func (s *Signal) takesReviews() bool {
	return s.Settled() && s.Pull.Open() && (s.Phase == Succeeded || s.Phase == Failed)
}

// ReviewDeclined records a review that gets no follow-up.
type ReviewDeclined struct {
	Review int64  `json:"review"`
	Reason string `json:"reason"`
}

// Type implements Change.
func (*ReviewDeclined) Type() string { return "review.declined" }

func (c *ReviewDeclined) apply(_ *State, sig *Signal, _ Event) {
	sig.LastReview, sig.Reason = c.Review, c.Reason
}
