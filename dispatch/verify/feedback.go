package verify

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

//go:embed feedback.md
var feedbackTemplate string

// maxShown is how many commands' output a repair message holds.
const maxShown = 4

// Feedback returns the message that asks an agent to repair a result.
func Feedback(e verdict.Evidence) string {
	// Only a command's last run on the result says how it stands.
	var failed []verdict.Check
	for _, c := range e.Checks {
		if c.Tree == verdict.ResultTree {
			failed = append(slices.DeleteFunc(failed, func(earlier verdict.Check) bool { return earlier.Command == c.Command }), c)
		}
	}
	failed = slices.DeleteFunc(failed, func(c verdict.Check) bool { return c.Passed || e.Grade != "" })
	e.Checks = failed[:min(len(failed), maxShown)]

	var b strings.Builder
	page := template.Must(template.New("").Funcs(template.FuncMap{"code": text.Code, "fence": text.Fence}).Parse(feedbackTemplate))
	_ = page.Execute(&b, e) // a Builder never fails
	return b.String()
}
