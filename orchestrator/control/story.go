package control

import (
	"context"
	"fmt"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/status"
)

// story adds to a signal's own history what else keeps it waiting.
func story(_ context.Context, s service, id string) (status.Story, error) {
	story, err := s.journal.Story(id, journal.Now())
	if err != nil {
		return story, err
	}
	sig := &core.Signal{Phase: story.State}
	if d := s.daemon(); (d == nil || !d.Polling && story.State != core.Running) && (sig.Active() || len(story.Unsent) > 0) {
		story.Advice = "no daemon is running to take it further; `sentinel run` starts one"
	}
	if story.Reason == status.InLine {
		story.Reason, err = s.turn(story.Signal)
	}
	return story, err
}

// turn says whom a queued signal is waiting for.
func (s service) turn(sig status.Signal) (string, error) {
	siblings, err := s.journal.Matching(core.IssuePrefix(sig.Issue))
	if err != nil {
		return "", err
	}
	for _, other := range siblings {
		switch {
		case other.ID == sig.ID || other.RepoID != sig.RepoID:
		case other.Live != nil:
			return fmt.Sprintf("waiting for %s, since an issue has one agent at a time", other.ID), nil
		case other.Active() && other.Round.Proof == verdict.ProveFailure:
			return fmt.Sprintf("waiting for %s, since an issue is replicated first", other.ID), nil
		}
	}
	l, err := s.journal.List(journal.Selection{}, journal.Now())
	running, ahead := 0, 0
	for passed, open := false, l.Open; len(open) > 0; open = open[1:] {
		switch state := open[0].State(); {
		case state == core.Running:
			running++
		case state == core.Queued && !passed:
			if passed = open[0].ID() == sig.ID; !passed {
				ahead++
			}
		}
	}
	return fmt.Sprintf("%s, with %d running and %d older in the queue", status.InLine, running, ahead), err
}
