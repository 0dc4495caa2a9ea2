package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
)

// narrate puts an event in one line that is safe for a terminal.
func narrate(e core.Event) string { return text.Cut(text.Line(sentence(e.Change)), 600) }

// Routine reports whether an event is bookkeeping, which a progress log leaves out.
func Routine(e core.Event) bool {
	switch c := e.Change.(type) {
	case *core.ClaimTaken, *core.WriteQueued, *core.RoundStarted, *core.NotificationQueued:
		return true
	case *core.WriteDone:
		return c.Kind == core.FinishClaim || c.Kind == core.React
	}
	return false
}

func sentence(change core.Change) string {
	switch c := change.(type) {
	case *core.SignalSeen:
		return "labelled, but not checked yet: " + c.Reason
	case *core.SignalReceived:
		if c.Manual != nil {
			return "started by hand: " + c.Trigger.Title
		}
		return fmt.Sprintf("labelled %q by %s: %s", c.Trigger.Label, cmp.Or(c.Trigger.Actor, "a deleted account"), c.Trigger.Title)
	case *core.SignalOrdered:
		return fmt.Sprintf("%s asked in a comment to %s", c.Actor, c.Verb)
	case *core.CapacityChanged:
		return cmp.Or(join("", "nowhere to run agents: ", c.Lacking), "agents can run again")
	case *core.NotificationQueued:
		return "owed: a notification to " + c.Hook
	case *core.NotificationEnded:
		return cmp.Or(join("", "gave up on a notification: ", c.Failure), "sent a notification")
	case *core.SignalRetried:
		return "retried"
	case *core.SignalDelayed:
		return cmp.Or(join("", "delayed, and retrying: ", c.Reason), "no longer delayed")
	case *core.SignalRequeued:
		return join("queued again, with no attempt used", ": ", c.Reason)
	case *core.RoundStarted:
		return fmt.Sprintf("round %d queued", c.Number)
	case *core.RoundEnded:
		return join(string(c.Phase), ": ", c.Reason)
	case *core.CooldownStarted:
		return fmt.Sprintf("cooling down until %s, then escalating", c.Until.Local().Format(time.TimeOnly))
	case *core.RunStarted:
		return fmt.Sprintf("attempt %d started on %s, with a timeout of %s", c.Attempt, c.Model, Duration(c.Timeout))
	case *core.RunNoticed:
		return join(join(string(c.Kind), " ", c.Subject), ": ", c.Text)
	case *core.RunStopping:
		return "stopping the agent"
	case *core.RunEnded:
		return ending(c.Verdict)
	case *core.ClaimTaken:
		return "claimed until " + stamp(c.Expires)
	case *core.ClaimHeld:
		return "claimed by " + c.Holder
	case *core.WriteQueued:
		return "owed: " + string(c.Kind)
	case *core.WriteDone:
		return written(c)
	case *core.WriteAbandoned:
		return fmt.Sprintf("gave up on %s: %s", c.Kind, c.Reason)
	case *core.CIWatched:
		return "watching CI"
	case *core.CISettled:
		return join("CI: "+string(c.Outcome), ": ", strings.Join(c.Failed, ", "))
	case *core.PullChanged:
		return fmt.Sprintf("pull request #%d is now %s", c.Number, pullState(c.Pull))
	case *core.FollowUpRequested:
		return "follow-up queued: " + c.Reason
	case *core.ReviewDeclined:
		return "review left unanswered: " + c.Reason
	case *core.RepositoryBound:
		return fmt.Sprintf("serving %s as %s", c.Repo.Name, c.Owner)
	case *core.DispatchPaused:
		return "dispatch paused: " + c.Reason
	case *core.DispatchResumed:
		return "dispatch resumed"
	case *core.DispatchCapped:
		if c.Reason == "" {
			return "no cap holds work back"
		}
		return "work waits: " + c.String()
	case *core.PollFailed:
		return "polls are failing: " + c.Reason
	case *core.PollRecovered:
		return "polls work again"
	case *core.ClockWentBack:
		return "the clock went back by " + Duration(c.By)
	}
	return change.Type()
}

func ending(v verdict.Verdict) string {
	s := fmt.Sprintf("run ended after %s", Duration(v.Elapsed))
	if v.CostUSD > 0 {
		s += fmt.Sprintf(" and $%.2f", v.CostUSD)
	}
	s = join(s+": "+strings.ReplaceAll(string(v.Outcome), "_", " "), ", ", string(v.Evidence.Grade))
	return join(s, ": ", cmp.Or(v.Reason, v.Evidence.Cause))
}

func written(c *core.WriteDone) string {
	switch c.Kind {
	case core.Push:
		return "pushed " + c.Head.Branch
	case core.Deliver:
		return "made the local branch " + c.Head.Branch
	case core.OpenPull:
		return fmt.Sprintf("%s pull request: %s", pullState(c.Pull), c.Pull.URL)
	case core.Comment:
		return join("commented", ": ", c.URL)
	case core.Unskip:
		return "let CI run on " + c.Head.Branch
	case core.React:
		return "reacted to the issue"
	}
	return "finished the claim"
}

// join adds a separator and a tail, unless the tail is empty.
func join(head, separator, tail string) string {
	if tail == "" {
		return head
	}
	return head + separator + tail
}

// Duration is short, and as exact as a person wants it.
func Duration(d time.Duration) string {
	if d < time.Minute {
		return d.Round(100 * time.Millisecond).String()
	}
	s := d.Round(time.Second).String()
	if whole, ok := strings.CutSuffix(s, "m0s"); ok {
		s = whole + "m"
	}
	if whole, ok := strings.CutSuffix(s, "h0m"); ok {
		return whole + "h"
	}
	return s
}
