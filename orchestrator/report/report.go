// Package report words what sentinel posts: comments, pull requests and commit
// messages. It is a pure function of a signal's history. Whatever came from an
// agent or an issue stays text: it pings nobody, closes nothing, and cannot
// pass for sentinel's marker.
package report

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
)

// MaxBytes leaves room under GitHub's limit for the marker, and for masks that
// are longer than their secrets.
const MaxBytes = 56_000

//go:embed report.md.tmpl
var source string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"plain": plain, "prose": prose, "code": code, "fenced": fenced, "duration": duration, "short": short, "words": words,
	}).Parse(source))
})

// Comment is the account of a round that has ended.
func Comment(h core.History) string {
	if h.Declined {
		return render("declined", h)
	}
	return render("comment", h)
}

// PullRequest is the description of the result that was pushed last.
func PullRequest(h core.History) string { return render("pull", h) }

// render shrinks the folded output and the lists until the text fits.
func render(name string, h core.History) string {
	for room := 32_000; ; room /= 2 {
		var out strings.Builder
		if err := templates().ExecuteTemplate(&out, name, newPage(h, room)); err != nil {
			panic(err) // the template is fixed, and its data is typed
		}
		if out.Len() <= MaxBytes || room == 0 {
			return text.Cut(tidy(out.String()), MaxBytes)
		}
	}
}

func tidy(markdown string) string { return strings.TrimSpace(markdown) + "\n" }

// Title names a pull request, and its first commit.
func Title(h core.History) string {
	sig, title := h.Signal, inert(h.Trigger.Title)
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
