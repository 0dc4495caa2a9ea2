package report

import (
	"cmp"
	"fmt"
	"strings"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
)

// Title names a pull request, and its first commit.
func Title(h core.History) string {
	sig, title := h.Signal, cmp.Or(inert(h.Trigger.Title), "Untitled")
	switch {
	case sig.Issue == 0:
		return title
	case sig.Round.Proof == verdict.ProveFailure:
		return fmt.Sprintf("Reproduce #%d: %s", sig.Issue, title)
	}
	return fmt.Sprintf("%s (#%d)", title, sig.Issue)
}

// CommitMessage describes a run's result.
func CommitMessage(h core.History, run core.Run, v verdict.Verdict) string {
	subject := Title(h)
	switch h.Signal.Round.FollowUp {
	case core.AfterCI:
		subject = "Answer CI: " + subject
	case core.AfterReview:
		subject = "Address the review: " + subject
	}
	return fmt.Sprintf("%s\n\nEvidence: %s\nModel: %s\n", subject, v.Evidence.Grade, inert(run.Model))
}

// inert makes a title safe in a commit message, which has no quoting and should
// hold nothing invisible: a space breaks up what would mention, close or skip.
func inert(s string) string {
	s = strings.NewReplacer("[", "(", "]", ")").Replace(text.Line(text.Visible(s)))
	s = strings.ReplaceAll(defuse(live(), s), joiner, " ")
	return shorten(strings.Join(strings.Fields(s), " "), 120)
}
