package runner

import (
	"strings"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

const (
	maxReasonBytes  = 1 << 10
	maxSummaryBytes = 8 << 10
)

// clean passes every text in v that an agent or a repository could have shaped
// through mask. Cuts come afterwards, so that none leaves half a secret.
func clean(v verdict.Verdict, mask func(string) string) verdict.Verdict {
	v.Reason = text.Cut(text.Line(mask(v.Reason)), maxReasonBytes)
	v.Summary = strings.TrimSpace(text.Tail(mask(v.Summary), maxSummaryBytes))
	e := &v.Evidence
	e.Cause, e.TestDiff = mask(e.Cause), mask(e.TestDiff)
	for _, list := range [][]string{e.Tests, e.Warnings, e.Findings, e.Files} {
		for i := range list {
			list[i] = mask(list[i])
		}
	}
	for i := range e.Checks {
		c := &e.Checks[i]
		c.Command, c.Detail, c.Output = mask(c.Command), mask(c.Detail), mask(c.Output)
	}
	return v
}
