package core_test

import (
	"fmt"
	"strings"
	"time"

	"sentinel/internal/config"
	"sentinel/orchestrator/core"
)

// narrate gives a line to each event that a user would notice.
func (s *stage) narrate(e core.Event) {
	switch c := e.Change.(type) {
	case *core.RunStarted:
		s.say("%s runs attempt %d: %s", e.Signal, c.Attempt, describe(c.Run))
	case *core.RunEnded:
		if c.Verdict.Outcome == "cancelled" {
			s.say("%s is stopped", e.Signal)
		}
	case *core.CooldownStarted:
		s.say("%s cools down for %s", e.Signal, brief(c.Until.Sub(e.Time)))
	case *core.SignalRequeued:
		s.say("%s is queued again%s", e.Signal, lasting(c.NotBefore, e))
	case *core.RoundEnded:
		s.say("%s %s", e.Signal, withReason(string(c.Phase), c.Reason))
	case *core.WriteDone:
		s.narrateWrite(e.Signal, s.log[c.Write-1].Change.(*core.WriteQueued).Write)
	case *core.WriteAbandoned:
		s.say("%s gives up its %s", e.Signal, c.Kind)
	case *core.CIWatched:
		s.say("%s watches CI", e.Signal)
	case *core.FollowUpRequested:
		s.say("%s needs a follow-up: %s", e.Signal, c.Reason)
	case *core.ReviewDeclined:
		s.say("%s declines the review", e.Signal)
	case *core.ClaimHeld:
		s.say("%s is held by %s", e.Signal, c.Holder)
	case *core.ClaimTaken:
		if s.showClaims {
			s.say("%s is claimed%s", e.Signal, lasting(c.Expires, e))
		}
	case *core.DispatchPaused:
		s.say("dispatch pauses%s", lasting(c.Until, e))
	case *core.DispatchResumed:
		s.say("dispatch resumes")
	case *core.DispatchCapped:
		if c.Reason != "" {
			s.say("capped: %s", c.Cap)
		}
	case *core.SignalDelayed, *core.PollFailed, *core.PollRecovered, *core.RepositoryBound:
		s.say("recorded: %s", c.Type())
	}
}

func (s *stage) narrateWrite(signal string, w core.Write) {
	switch w.Kind {
	case core.React, core.FinishClaim:
		if s.showClaims {
			s.say("%s sends %s", signal, w.Kind)
		}
	case core.Comment:
		s.say("%s comments on #%d", signal, w.On)
	default:
		s.say("%s sends %s", signal, w.Kind)
	}
}

func describe(run core.Run) string {
	words := run.Model + ", " + brief(run.Timeout)
	if run.Harness != config.Claude {
		words = string(run.Harness) + " " + words
	}
	switch {
	case run.Unpriced:
		return words + ", unpriced"
	case run.BudgetUSD != 10:
		return fmt.Sprintf("%s, $%g", words, run.BudgetUSD)
	}
	return words
}

func withReason(what, reason string) string { return strings.TrimSuffix(what+": "+reason, ": ") }

func lasting(until time.Time, e core.Event) string {
	if until.IsZero() {
		return ""
	}
	return " for " + brief(until.Sub(e.Time))
}

func brief(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
