package verify

import (
	"fmt"

	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/lazy"
	"sentinel/internal/text"
)

// The evidence keeps little of a command's output.
const (
	keptOfFailure = 6 << 10
	keptOfPass    = 1 << 10
)

func (v *verification) record(name verdict.Tree, r *run) {
	check := verdict.Check{Kind: r.Kind, Tree: name, Command: r.Command, Passed: r.passed(), Elapsed: r.Elapsed}
	if check.Passed {
		check.Output = text.Tail(r.log.Text(), keptOfPass)
	} else {
		check.Detail, check.Output = r.detail(), excerpt(r.log.Text())
	}
	v.evidence.Checks = append(v.evidence.Checks, check)
}

func (r *run) detail() string {
	switch {
	case r.Exit < 0:
		return "timed out"
	case r.Exit == 0:
		return "a test failed, despite exit 0"
	}
	return fmt.Sprint("exit ", r.Exit)
}

var firstFailure = lazy.Regexp(`(?m)^\s*(?:--- FAIL|FAIL|not ok|✖|● |panic:|error\b|=+ (?:FAILURES|ERRORS)|failures:)`)

// excerpt keeps the first failure and the closing summary.
func excerpt(output string) string {
	if len(output) <= keptOfFailure {
		return output
	}
	const lead, tail = 1 << 10, 2 << 10
	body, end := text.Cut(output, len(output)-tail), text.Tail(output, tail)
	if at := firstFailure().FindStringIndex(body); at != nil && at[0] > lead {
		body = "[…]\n" + text.Tail(body, len(body)-at[0]+lead)
	}
	return text.Cut(body, keptOfFailure-tail) + "\n[…]\n" + end
}
