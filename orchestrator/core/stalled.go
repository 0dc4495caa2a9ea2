package core

import (
	"fmt"
	"time"
)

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
		case s.Global.Unavailable.Reason != "":
			return false, s.Global.Unavailable.Reason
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
