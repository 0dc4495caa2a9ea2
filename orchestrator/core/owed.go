package core

import (
	"fmt"
	"time"
)

// Effect is something to do outside. Its result comes back as an Input.
type Effect interface {
	// Key is the same for as long as the effect stays owed. Two effects with
	// one key must not be under way at once.
	Key() string
}

// Attend launches a run, or adopts or collects it, and answers with Ran.
type Attend struct {
	Signal string
	Run    Run
}

// Stop ends a run early, so that its Attend answers.
type Stop struct{ Run string }

// Take takes or renews a claim, and answers with Claimed.
type Take struct {
	Signal string
	Want   Want
}

// Send makes a write, and answers with Sent or Unsendable; or with Claimed, if
// the claim that it had to check is lost.
type Send struct {
	Signal string
	Write  Write
	Want   Want
}

// Key implements Effect.
func (e Attend) Key() string { return "run " + e.Run.ID }

// Key implements Effect.
func (e Stop) Key() string { return "stop " + e.Run }

// Key implements Effect.
func (e Take) Key() string { return "claim " + e.Signal }

// Key implements Effect. A claim is finished only after any renewal has landed.
func (e Send) Key() string {
	if e.Write.Kind == FinishClaim {
		return Take{Signal: e.Signal}.Key()
	}
	return fmt.Sprint("write ", e.Write.Seq)
}

// Owed returns everything that should be under way. What it stops returning
// is no longer wanted.
func Owed(s *State, rules Rules, now time.Time) (effects []Effect) {
	picks, _ := turns(s, rules, now)
	next := map[*Signal]*Run{}
	for _, p := range picks {
		next[p.sig] = &p.run
	}
	busy := func(sig *Signal) bool {
		return sig.Live != nil || sig.Claim.Mine || len(sig.Outbox) > 0 || next[sig] != nil
	}
	for _, sig := range s.oldestFirst(busy) {
		if sig.Live != nil {
			if !sig.Active() || sig.Live.Stopping || sig.Claim.Holder != "" {
				effects = append(effects, Stop{Run: sig.Live.ID})
			}
			effects = append(effects, Attend{Signal: sig.ID, Run: *sig.Live})
		}
		if !rules.tends(sig) {
			continue
		}
		want := rules.want(sig, next[sig], now)
		if len(sig.Outbox) > 0 {
			effects = append(effects, Send{Signal: sig.ID, Write: sig.Outbox[0], Want: want})
		}
		due := sig.Claim.Expires.Before(want.Expires.Add(-rules.ClaimPeriod() / 3))
		if due && !sig.Task() && (sig.Claim.Mine || next[sig] != nil) {
			effects = append(effects, Take{Signal: sig.ID, Want: want})
		}
	}
	return effects
}

// Look names what to read about a signal now and then, since nothing announces it.
type Look struct {
	Signal string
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
		look := Look{Signal: sig.ID, Commit: sig.Head.Commit, CI: sig.Phase == Watching, Reviews: sig.takesReviews(), LastReview: sig.LastReview}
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

// shortWait is the longest back-off that a single pass sits through.
const shortWait = 30 * time.Second

// Stalled is for a single pass that has nothing under way. It reports whether
// work will start shortly by itself and, if not, what blocks any that is left.
// Cooldowns, CI and other sentinels' claims block nothing: they are normal waits.
func Stalled(s *State, rules Rules, now time.Time) (soon bool, blocked string) {
	for _, sig := range waiting(s, rules) {
		wait := sig.Round.NotBefore.Sub(now)
		switch {
		case sig.Phase == Cooldown && wait > 0:
		case s.Global.Pause != nil:
			return false, "dispatch is paused: " + s.Global.Pause.Reason
		case s.Global.Cap.Reason != "":
			return false, s.Global.Cap.String()
		case wait > 0 && wait <= shortWait:
			soon = true
		case wait > 0 || sig.Round.Number == 0:
			blocked = fmt.Sprintf("%s is waiting: %s", sig.ID, sig.Reason)
		}
	}
	return soon, blocked
}
