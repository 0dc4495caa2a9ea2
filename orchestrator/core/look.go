package core

import "time"

// Look names what to read about a signal now and then, since nothing announces it.
type Look struct {
	Signal string
	Repo   int64
	// Pull is a pull request to answer for with PullSeen.
	Pull   int
	Commit string
	// CI asks for CISeen, and Reviews for Reviewed with those after LastReview.
	CI, Reviews bool
	LastReview  int64
	// Want is a claim that another sentinel held, to answer for with Claimed.
	Want *Want
}

// Looks returns what to read, oldest signal first.
func Looks(s *State, rules Rules, now time.Time) (looks []Look) {
	held := func(sig *Signal) bool { return sig.Active() && sig.Claim.Holder != "" && sig.Live == nil }
	for _, sig := range s.oldestFirst(func(sig *Signal) bool { return rules.tends(sig) && (sig.Pull.Open() || held(sig)) }) {
		look := Look{Signal: sig.ID, Repo: sig.RepoID, Commit: sig.Head.Commit, CI: sig.Phase == Watching, Reviews: sig.takesReviews(), LastReview: sig.LastReview}
		if sig.Pull.Open() {
			look.Pull = sig.Pull.Number
		}
		if held(sig) {
			look.Want = new(rules.want(sig, nil, now))
		}
		looks = append(looks, look)
	}
	return looks
}
