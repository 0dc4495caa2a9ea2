// Package report words what sentinel posts: comments, pull requests and commit
// messages. It is a pure function of a signal's history. Whatever came from an
// agent or an issue stays text: it pings nobody, closes nothing, and cannot
// pass for sentinel's marker.
package report

import (
	_ "embed"
	"strings"
	"sync"
	"text/template"

	"sentinel/orchestrator/core"
)

// maxBytes leaves room under GitHub's limit for the marker, and for masks that
// are longer than their secrets.
const maxBytes = 56_000

//go:embed report.md.tmpl
var source string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"duration": duration, "short": short, "shorten": shorten, "sentence": sentence,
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

// render shrinks every part until the whole fits, as it does with no room at
// all. Cutting it instead could leave a fence open.
func render(name string, h core.History) string {
	for room := 32_000; ; room /= 2 {
		p := newPage(h, room)
		p.copied = name == "pull"
		var out strings.Builder
		if err := templates().ExecuteTemplate(&out, name, p); err != nil {
			panic(err) // the template is fixed, and its data is typed
		}
		if out.Len() < maxBytes || room == 0 {
			return strings.TrimSpace(out.String()) + "\n"
		}
	}
}
