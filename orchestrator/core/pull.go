package core

import (
	"fmt"
	"time"
)

// Pull is a signal's pull request.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Draft  bool   `json:"draft,omitempty"`
	Closed bool   `json:"closed,omitempty"`
	Merged bool   `json:"merged,omitempty"`
}

// Open reports whether there is a pull request, and it is open.
func (p Pull) Open() bool { return p.Number != 0 && !p.Closed && !p.Merged }

// FollowUp says what a further run of an attempt answers.
type FollowUp string

const (
	AfterCI     FollowUp = "ci"
	AfterReview FollowUp = "review"
)

// PullSeen is one look at a pull request.
type PullSeen struct {
	About
	// Commit is the signal's head when the look began.
	Commit string
	Pull   Pull
}

func (in PullSeen) decide(d *decision) error {
	sig := d.state.Signals[in.Signal]
	if sig == nil || sig.Pull.Number != in.Pull.Number || sig.Head.Commit != in.Commit || sig.Pull == in.Pull {
		return nil
	}
	if in.Pull.Open() {
		// While the branch may be about to move, "ready" cannot be tied to a commit.
		if !sig.Settled() && sig.Phase != Watching {
			return nil
		}
		d.emit(sig.ID, &PullChanged{Pull: in.Pull})
		if sig.Pull.Draft && !in.Pull.Draft && sig.Head.SkipsCI {
			d.queue(sig, Write{Kind: Unskip, Head: sig.Head})
		}
		return nil
	}
	d.emit(sig.ID, &PullChanged{Pull: in.Pull})
	switch following := sig.Phase == Watching || sig.Active() && sig.Round.FollowUp != ""; {
	case following && in.Pull.Merged:
		d.end(sig, &RoundEnded{Phase: Succeeded, Reason: "the pull request was merged"}, quietly)
	case following:
		d.end(sig, &RoundEnded{Phase: Cancelled, Reason: "the pull request was closed"}, quietly)
	}
	return nil
}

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
		d.queue(sig, Write{Kind: Comment, On: sig.Pull.Number})
	default:
		d.emit(sig.ID, &FollowUpRequested{Kind: AfterReview, Reason: "a review asks for changes", Text: in.Text, Review: in.Review})
	}
	return nil
}

func (s *Signal) takesReviews() bool {
	return s.Settled() && s.Pull.Open() && len(s.Round.Attempts) > 0 && (s.Phase == Succeeded || s.Phase == Failed)
}

func (d *decision) followUpFailed(sig *Signal, reason string) {
	if sig.Round.FollowUp == AfterCI {
		d.answerCI(sig, "the follow-up failed: "+reason, "")
		return
	}
	d.fail(sig, "the review could not be addressed: "+reason)
}

// PullChanged records that a pull request became ready or a draft, or was closed or merged.
type PullChanged struct{ Pull }

// Type implements Change.
func (*PullChanged) Type() string { return "pull.changed" }

func (c *PullChanged) apply(_ *State, sig *Signal, _ Event) { sig.Pull = c.Pull }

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
