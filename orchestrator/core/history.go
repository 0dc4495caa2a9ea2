package core

import (
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/sources"
)

// History is a signal with the bulky facts that only its events hold.
type History struct {
	Signal *Signal
	// Time is that of the last event.
	Time time.Time
	// Trigger has the text that the current round works from.
	Trigger sources.Trigger
	// Runs are the current round's, as they ended.
	Runs []EndedRun
	// FollowUp is what the latest follow-up had to answer.
	FollowUp string
	// FailedChecks names the CI checks that failed last.
	FailedChecks []string
	// Declined is set when the last word is a review that gets no follow-up.
	Declined bool
}

// EndedRun is a run and what it came to.
type EndedRun struct {
	Run      Run
	FollowUp FollowUp
	Verdict  verdict.Verdict
	Head     Head
	Notices  []verdict.Notice
}

// Recall folds the events of one signal.
func Recall(events []Event) History {
	var h History
	var received sources.Trigger
	var run EndedRun
	s := NewState()
	for _, e := range events {
		Apply(s, e)
		h.Signal, h.Time = s.Signals[e.Signal], e.Time
		switch c := e.Change.(type) {
		case *SignalReceived:
			received = c.Trigger
		case *SignalRetried:
			received = h.Trigger // not that of a request that was withdrawn
		case *RoundStarted:
			h = History{Signal: h.Signal, Time: h.Time, Trigger: received}
		case *RunStarted:
			run = EndedRun{Run: *h.Signal.Live, FollowUp: h.Signal.Round.FollowUp}
		case *RunNoticed:
			run.Notices = append(run.Notices, c.Notice)
		case *RunEnded:
			run.Verdict, run.Head = c.Verdict, c.Head
			h.Runs = append(h.Runs, run)
		case *CISettled:
			h.FailedChecks = c.Failed
		case *FollowUpRequested:
			h.Declined = false
			if c.Text != "" {
				h.FollowUp = c.Text
			}
		case *ReviewDeclined:
			h.Declined = true
		}
	}
	return h
}

// Failures returns the verdicts of the task failures since the last success,
// which is what the next run can learn from.
func (h History) Failures() (failures []verdict.Verdict) {
	for _, run := range h.Runs {
		switch run.Verdict.Outcome {
		case verdict.Succeeded:
			failures = nil
		case verdict.Infrastructure, verdict.Cancelled:
		default:
			failures = append(failures, run.Verdict)
		}
	}
	return failures
}
