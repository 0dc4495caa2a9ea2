package core

import (
	"time"

	"sentinel/dispatch/verdict"
)

// pick is a signal whose turn has come, with the run that it would get.
type pick struct {
	sig *Signal
	run Run
}

// admit is the one place where runs start.
func (d *decision) admit() {
	picks, capped := turns(d.state, d.rules, d.now)
	for _, p := range picks {
		switch {
		case p.run.overBudget():
			d.fail(p.sig, d.rules.spentReason())
		case p.sig.Task() || p.sig.Claim.good(d.rules, d.now):
			d.emit(p.sig.ID, &RunStarted{Run: p.run})
			if !p.sig.Task() && len(p.sig.Round.Attempts) == 0 {
				d.queue(p.sig, Write{Kind: React, On: p.sig.Issue})
			}
		}
	}
	if old := d.state.Global.Cap; !d.rules.Closed && (old.Reason != capped.Reason || !old.Until.Equal(capped.Until)) {
		d.global(&DispatchCapped{Cap: capped})
	}
}

// turns returns the signals that may take the free slots, once claimed, and
// the cap that stops the next one, if any does.
func turns(s *State, rules Rules, now time.Time) (picks []pick, _ Cap) {
	free := freeSlots(s, rules, now)
	if free <= 0 {
		return nil, Cap{}
	}
	purse, busy := openPurse(s, rules, now), map[int]bool{}
	for _, sig := range s.Signals {
		if sig.Live != nil {
			busy[sig.Issue] = true
		}
	}
	for _, sig := range waiting(s, rules) {
		if sig.Round.Number == 0 || now.Before(sig.Round.NotBefore) || !sig.posted() || busy[sig.Issue] && !sig.Task() {
			continue
		}
		run := rules.nextRun(sig)
		if capped := purse.reserve(run); capped.Reason != "" {
			return picks, capped
		}
		busy[sig.Issue] = true
		if picks = append(picks, pick{sig, run}); len(picks) == free {
			break
		}
	}
	return picks, Cap{}
}

// waiting returns the signals that want a run and depend on no other signal or
// sentinel, oldest first.
func waiting(s *State, rules Rules) []*Signal {
	replicating := map[int]bool{}
	for _, sig := range s.Signals {
		if sig.Active() && rules.replicates(sig) && rules.tends(sig) {
			replicating[sig.Issue] = true
		}
	}
	return s.oldestFirst(func(sig *Signal) bool {
		return (sig.Phase == Queued || sig.Phase == Cooldown) && rules.tends(sig) &&
			sig.Claim.Holder == "" && (!replicating[sig.Issue] || rules.replicates(sig))
	})
}

func (r Rules) replicates(sig *Signal) bool {
	if sig.Round.Number == 0 {
		return r.Playbook(sig.Label).Proof == verdict.ProveFailure
	}
	return sig.Round.Proof == verdict.ProveFailure && !sig.Task()
}

func freeSlots(s *State, rules Rules, now time.Time) int {
	pause, free, trying := s.Global.Pause, rules.Slots, false
	for _, sig := range s.Signals {
		if sig.Live != nil {
			free--
			trying = trying || pause != nil && sig.Live.Seq > pause.Seq
		}
	}
	switch {
	case rules.Closed:
		return 0
	case pause == nil:
		return free
	case pause.Holds(now) || trying:
		return 0
	}
	return min(free, 1)
}
