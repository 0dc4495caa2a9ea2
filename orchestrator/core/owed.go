package core

import (
	"fmt"
	"time"

	"sentinel/dispatch/claim"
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
	Repo   int64
	Run    Run
}

// Stop ends a run early, so that its Attend answers.
type Stop struct{ Run string }

// Take takes or renews a claim, and answers with Claimed.
type Take struct {
	Signal string
	Repo   int64
	Want   Want
}

// Send makes a write, and answers with Sent or Unsendable; or with Claimed, if
// the claim that it had to check is lost.
type Send struct {
	Signal string
	Repo   int64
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
			stop := !sig.Active() || sig.Live.Stopping || sig.Claim.Holder != ""
			if stop {
				effects = append(effects, Stop{Run: sig.Live.ID})
			}
			// It may not have been launched yet, and must not be beside a thief's.
			if stop || !sig.Claim.lapsed(now) || !rules.tends(sig) {
				effects = append(effects, Attend{Signal: sig.ID, Repo: sig.RepoID, Run: *sig.Live})
			}
		}
		if !rules.tends(sig) {
			continue
		}
		want := rules.want(sig, next[sig], now)
		// A claim is kept until its agent has stopped.
		if len(sig.Outbox) > 0 && (sig.Outbox[0].Kind != FinishClaim || sig.Live == nil) {
			send := Send{Signal: sig.ID, Repo: sig.RepoID, Write: sig.Outbox[0], Want: want}
			switch w := send.Write; w.Kind {
			case Push:
				// The check must not undercut a renewal for the run that is still on its way.
				send.Want = rules.want(sig, &Run{Timeout: sig.Round.last().Timeout}, now)
			case Comment:
				send.Want = Want{Want: claim.Want{Work: w.Ending.Work, Period: rules.ClaimPeriod()}}
			}
			effects = append(effects, send)
		}
		due := sig.Claim.Expires.Before(want.Expires.Add(-rules.ClaimPeriod() / 3))
		if due && !sig.Task() && (sig.Claim.Mine || next[sig] != nil) {
			effects = append(effects, Take{Signal: sig.ID, Repo: sig.RepoID, Want: want})
		}
	}
	if !rules.ByHand {
		effects = append(effects, s.Global.nextNotifications()...)
	}
	return effects
}
