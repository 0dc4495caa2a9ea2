package core

import "time"

// ClockWentBack moves every wait back with the clock, so that it keeps its
// length. A jump forward needs nothing: it is no different from a sleep.
// This is the one event that changes signals other than its own.
type ClockWentBack struct {
	By time.Duration `json:"by"`
}

// Type implements Change.
func (*ClockWentBack) Type() string { return "clock.went_back" }

func (c *ClockWentBack) apply(s *State, _ *Signal, _ Event) {
	move := func(t *time.Time) {
		if !t.IsZero() {
			*t = t.Add(-c.By)
		}
	}
	for i := range s.Global.Spend {
		move(&s.Global.Spend[i].Minute)
	}
	move(&s.Global.CapTold)
	if s.Global.Pause != nil {
		move(&s.Global.Pause.Until)
	}
	for _, sig := range s.Signals {
		if sig.Active() {
			move(&sig.Round.NotBefore)
			move(&sig.Round.WatchingSince)
		}
	}
}

// Wake returns when the passing of time alone could next change Advance or
// Owed, or zero if it cannot.
func Wake(s *State, rules Rules, now time.Time) (wake time.Time) {
	consider := func(t time.Time) {
		if t.After(now) && (wake.IsZero() || t.Before(wake)) {
			wake = t
		}
	}
	for _, sig := range s.Signals {
		if sig.Active() {
			consider(sig.Round.NotBefore)
			// Often enough to renew claims, and to notice a sleep or a jump.
			consider(now.Add(min(rules.ClaimPeriod()/6, 15*time.Second)))
		}
	}
	consider(s.Global.Cap.Until)
	if s.Global.Pause != nil {
		consider(s.Global.Pause.Until)
	}
	return wake
}
