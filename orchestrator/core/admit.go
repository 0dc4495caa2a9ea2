package core

import (
	"cmp"
	"slices"
	"time"

	"sentinel/dispatch/verdict"
)

// pick is a signal whose turn has come, with the run that it would get.
type pick struct {
	sig *Signal
	run Run
	// aside is set when its claim keeps failing. It may go on trying, but leaves
	// its slot and its share of the budget to other repositories.
	aside bool
}

// admit is the one place where runs start.
func (d *decision) admit() {
	picks, capped := turns(d.state, d.rules, d.now)
	for _, p := range picks {
		switch fresh := p.run.Attempt > len(p.sig.Round.Attempts); {
		case fresh && p.run.Attempt > d.rules.maxAttempts(p.sig):
			d.fail(p.sig, p.sig.Reason) // the limit was lowered during the cooldown
		case p.run.overBudget() && (fresh || p.sig.Round.FollowUp != ""):
			d.fail(p.sig, d.rules.spentReason())
		case p.run.overBudget():
			d.escalate(p.sig, d.rules.spentReason())
		case p.sig.Task() || p.sig.Claim.good(d.rules, d.now):
			d.emit(p.sig.ID, &RunStarted{Run: p.run})
			if p.sig.Issue != 0 && len(p.sig.Round.Attempts) == 0 && p.sig.Round.FollowUp == "" {
				d.queue(p.sig, Write{Kind: React, On: p.sig.Issue})
			}
		}
	}
	// When a cap lifts is not known until the runs before it have started.
	if d.rules.Closed || capped.Reason != "" && slices.ContainsFunc(picks, func(p pick) bool { return !p.aside }) {
		return
	}
	if old := d.state.Global.Cap; old.Reason != capped.Reason || !old.Until.Equal(capped.Until) {
		d.global(&DispatchCapped{Cap: capped})
		if old.Until.IsZero() && !capped.Until.IsZero() && d.now.Sub(d.state.Global.CapTold) > day {
			d.notify(Notification{Pause: capped.String(), Capped: true})
		}
	}
}

// turns returns the signals that may take the free slots, once claimed, and
// the cap that stops the next one, if any does.
func turns(s *State, rules Rules, now time.Time) (picks []pick, _ Cap) {
	free := freeSlots(s, rules, now)
	if free <= 0 {
		return nil, Cap{}
	}
	purse, busy := openPurse(s, rules, now), map[issue]bool{}
	lanes := map[int64]*lane{}
	laneOf := func(repo int64) *lane {
		if lanes[repo] == nil {
			lanes[repo] = &lane{turn: s.Global.Turns[repo], slots: cmp.Or(rules.Repos[repo].Slots, rules.Slots)}
		}
		return lanes[repo]
	}
	for _, sig := range s.Signals {
		if sig.Live != nil {
			busy[sig.issue()] = sig.Issue != 0
			laneOf(sig.RepoID).live++
		}
	}
	for i, sig := range waiting(s, rules) {
		if sig.Round.Number > 0 && !now.Before(sig.Round.NotBefore) && sig.posted() && !busy[sig.issue()] {
			busy[sig.issue()] = sig.Issue != 0
			l := laneOf(sig.RepoID)
			l.queue, l.oldest = append(l.queue, sig), cmp.Or(l.oldest, i+1)
		}
	}
	for free > 0 {
		l := fairest(lanes)
		if l == nil {
			break
		}
		sig := l.queue[0]
		p := pick{sig, rules.nextRun(sig), sig.Delay.Reason != "" && !sig.Task() && !sig.Claim.good(rules, now)}
		if !p.aside {
			if capped := purse.reserve(p.run); capped.Reason != "" {
				return picks, capped
			}
			free--
		}
		picks = append(picks, p)
		l.queue, l.live, l.turn = l.queue[1:], l.live+1, s.Seq+uint64(len(picks))
	}
	return picks, Cap{}
}

// waiting returns the signals that want a run and depend on no other signal or
// sentinel, oldest first.
func waiting(s *State, rules Rules) []*Signal {
	eligible := func(sig *Signal) bool { return sig.Active() && rules.tends(sig) && rules.knows(sig) }
	replicating := map[issue]bool{}
	for _, sig := range s.Signals {
		if sig.Issue != 0 && eligible(sig) && rules.replicates(sig) {
			replicating[sig.issue()] = true
		}
	}
	return s.oldestFirst(func(sig *Signal) bool {
		return (sig.Phase == Queued || sig.Phase == Cooldown) && eligible(sig) &&
			sig.Claim.Holder == "" && (!replicating[sig.issue()] || rules.replicates(sig))
	})
}

func (r Rules) replicates(sig *Signal) bool {
	if sig.Round.Number == 0 {
		return r.playbook(sig).Proof == verdict.ProveFailure
	}
	return sig.Round.Proof == verdict.ProveFailure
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
	case rules.Closed || s.Global.Unavailable.Reason != "":
		return 0
	case pause == nil:
		return free
	case pause.Holds(now) || trying:
		return 0
	}
	return min(free, 1)
}
