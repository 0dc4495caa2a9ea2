package core

import "sentinel/dispatch/claim"

// work is what other sentinels know the current round, or its follow-up, by.
func (s *Signal) work() claim.Work {
	return claim.Work{Event: s.Round.EventID, At: s.Round.At, Again: s.Round.Again, Review: s.Round.ReviewFollowUps}
}

// inherit takes up the pull request of earlier work, at the review where that left it.
func (s *Signal) inherit(left claim.Trace) {
	if left.Pull == 0 || left.Pull < s.Pull.Number {
		return
	}
	if s.LastReview = left.LastReview; left.Pull != s.Pull.Number {
		s.Pull, s.Head = Pull{Number: left.Pull}, Head{} // the head was on an earlier one's branch
	}
}

// trace is what the signal leaves in its turn.
func (s *Signal) trace() claim.Trace {
	if !s.Pull.Open() {
		return claim.Trace{}
	}
	return claim.Trace{Pull: s.Pull.Number, LastReview: s.LastReview}
}
