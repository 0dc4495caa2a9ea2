package core

import (
	"fmt"
	"strings"
	"time"
)

// CIOutcome is how CI went on a pushed commit.
type CIOutcome string

const (
	CIPending CIOutcome = "pending"
	CIPassed  CIOutcome = "passed"
	CIFailed  CIOutcome = "failed"
	// CIAbsent means that no check or status has appeared.
	CIAbsent   CIOutcome = "none"
	CIConflict CIOutcome = "conflict"
	CITimedOut CIOutcome = "timed_out"
)

// CISeen is one look at the checks on a commit.
type CISeen struct {
	About
	Commit string
	// Outcome is pending, passed, failed or none.
	Outcome CIOutcome
	// Conflict is set when the pull request cannot be merged, which keeps
	// workflows from starting.
	Conflict bool
	// Failed names the failed checks, and Text has their summaries and logs.
	Failed []string
	Text   string
}

func (in CISeen) decide(d *decision) error {
	sig := d.state.Signals[in.Signal]
	if sig == nil || sig.Phase != Watching || sig.Head.Commit != in.Commit {
		return nil
	}
	waited := d.now.Sub(sig.Round.WatchingSince)
	settle := func(outcome CIOutcome) { d.emit(sig.ID, &CISettled{Outcome: outcome, Failed: in.Failed}) }
	switch {
	case in.Outcome == CIPassed:
		settle(CIPassed)
		d.end(sig, &RoundEnded{Phase: Succeeded}, withReport)
	case in.Outcome == CIFailed:
		settle(CIFailed)
		d.answerCI(sig, strings.Join(in.Failed, ", ")+" failed in CI", in.Text)
	case in.Outcome == CIAbsent && in.Conflict:
		settle(CIConflict)
		d.fail(sig, "CI cannot run, because the pull request conflicts with its base")
	case in.Outcome == CIAbsent && waited >= d.rules.Scale(ciGrace):
		settle(CIAbsent)
		d.end(sig, &RoundEnded{Phase: Succeeded, Reason: "no CI ran on the commit"}, withReport)
	case waited >= d.rules.Scale(ciLimit):
		settle(CITimedOut)
		d.fail(sig, fmt.Sprintf("CI did not finish within %.0f hours", ciLimit.Hours()))
	}
	return nil
}

// answerCI asks for another follow-up, while there are any left. With no text
// it answers the same failure as the last one.
func (d *decision) answerCI(sig *Signal, reason, text string) {
	if sig.Round.CIFollowUps >= MaxFollowUps {
		d.fail(sig, fmt.Sprintf("CI still fails after %d follow-ups: %s", MaxFollowUps, reason))
		return
	}
	d.emit(sig.ID, &FollowUpRequested{Kind: AfterCI, Reason: reason, Text: text})
}

// CIWatched begins the wait for CI on the pushed commit.
type CIWatched struct{}

// Type implements Change.
func (*CIWatched) Type() string { return "ci.watching" }

func (*CIWatched) apply(_ *State, sig *Signal, e Event) {
	sig.enter(Watching, "waiting for CI", time.Time{})
	sig.Round.WatchingSince, sig.Round.CI, sig.Round.FollowUp = e.Time, CIPending, ""
}

// CISettled ends the wait for CI.
type CISettled struct {
	Outcome CIOutcome `json:"outcome"`
	Failed  []string  `json:"failed,omitempty"`
}

// Type implements Change.
func (*CISettled) Type() string { return "ci.settled" }

func (c *CISettled) apply(_ *State, sig *Signal, _ Event) { sig.Round.CI = c.Outcome }
