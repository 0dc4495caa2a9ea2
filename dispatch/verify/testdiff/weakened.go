package testdiff

import (
	"fmt"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var (
	assertion = lazy.Regexp(`(?i)assert|expect|should|require\.|\braises\b|\bt\.(?:error|fatal|fail|equal|is|ok|deepequal)|^\s*if .*[!=]=|` +
		`^\s*(?:if )?(?:! )?(?:\[\[? |test |diff |cmp |grep |check)|\| *grep |\bexit [1-9]|// *output`)
	skip = lazy.Regexp(`\.Skip(?:f|Now)?\(|\bmark\.(?:skip|skipif|xfail)\b|pytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)|` +
		`[sS]kipTest\b|__test__ *= *False|\b(?:it|test|describe|suite|t|this|ctx)\.(?:skip|skipIf|runIf|todo|failing|fails)\b|\bx(?:it|test|describe)\b[( ]|\b(?:skip|todo): *(?:true|['"])|` +
		`#\[(?:ignore|should_panic|cfg\()|^#!\[cfg|^//go:build|@Disabled|@Ignore|^\s*skip\b`)
	focus = lazy.Regexp(`^\s*(?:(?:it|test|describe|suite)\.only\b|f(?:it|describe)\(['"])`)
	table = lazy.Regexp(`\.parametrize\(|\.each\(`)
	// orFails ends a line of a script whose failure would otherwise go unnoticed.
	orFails = lazy.Regexp(` *\|\| *exit [1-9]\d?$`)
	leave   = lazy.Regexp(`^\s*(?:return|exit|exit 0|return 0|(?:os\.Exit|sys\.exit|process\.exit)\(0?\));?\s*$`)
)

// weakened describes each way in which the edits make existing tests check less.
func weakened(edits []edit) []string {
	// A test may have moved to another file, or got a new name.
	var arrivals [][]string
	moved := map[string][]string{}
	var addedLines []string
	for _, e := range edits {
		for _, name := range e.after.names {
			if e.before.tests[name] == nil {
				arrivals, moved[name] = append(arrivals, e.after.tests[name]), e.after.tests[name]
			}
		}
		if e.Added {
			addedLines = append(addedLines, e.after.shared...)
		}
	}
	renamed := map[string]bool{}
	for _, body := range arrivals {
		renamed[nameless(body)] = true
	}

	var found []string
	for _, e := range edits {
		var deleted []string
		for _, name := range e.before.names {
			before, after := e.before.tests[name], e.after.tests[name]
			if after == nil {
				after = moved[name]
			}
			if after == nil && !renamed[nameless(before)] {
				deleted = append(deleted, name)
			} else if how := loss(before, after, skip().MatchString); after != nil && how != "" {
				found = append(found, fmt.Sprintf("The existing test %s in %s %s.", name, e.Path, how))
			}
		}
		switch {
		case len(deleted) > 0:
			found = append(found, fmt.Sprintf("Existing tests were deleted from %s: %s.", e.Path, strings.Join(deleted, ", ")))
		case e.Deleted && slices.ContainsFunc(missing(e.before.shared, addedLines), assertion().MatchString):
			found = append(found, fmt.Sprintf("The existing test file %s was deleted.", e.Path))
		case focuses(e.after) && !focuses(e.before):
			found = append(found, fmt.Sprintf("%s now runs only some of its tests.", e.Path))
		case !e.Deleted && len(e.before.names)+len(e.before.shared) > 0:
			if how := sharedLoss(e); how != "" {
				found = append(found, fmt.Sprintf("The existing test file %s %s.", e.Path, how))
			}
		}
	}
	return found
}

// nameless is a test's code without the name on the line that declares it.
func nameless(body []string) string {
	for i, line := range body {
		for _, lang := range [...]language{golang, python, script, rust} {
			if at := lang.test().FindStringIndex(line); at != nil {
				return squeeze(body[:i]...) + squeeze(skip().FindString(line), line[at[1]:]) + squeeze(body[i+1:]...)
			}
		}
	}
	return squeeze(body...)
}

func sharedLoss(e edit) string {
	if len(e.before.names) == 0 {
		return loss(e.before.shared, e.after.shared, skip().MatchString)
	}
	// Beside the tests, a skip inside a new helper switches none of them off.
	return loss(e.before.shared, e.after.shared, func(line string) bool {
		return skip().MatchString(line) && (indent(line) == 0 || strings.Contains(line, "describe") || strings.Contains(line, "__test__"))
	})
}

// loss says how after checks less than before, or returns "".
func loss(before, after []string, skips func(string) bool) string {
	if squeeze(before...) == squeeze(after...) {
		return ""
	}
	lost, gained := dropped(before, after), missing(after, before)
	if slices.ContainsFunc(gained, skips) {
		return "is now skipped"
	}
	// A test may be switched on, and a table of cases may grow.
	lost = slices.DeleteFunc(lost, func(line string) bool {
		if !table().MatchString(line) {
			return skips(line) && !strings.Contains(line, "should_panic")
		}
		_, grew := insertions(token().FindAllString(line, -1), token().FindAllString(strings.Join(gained, " "), -1))
		return grew
	})
	if i := slices.IndexFunc(lost, assertion().MatchString); i >= 0 {
		return "lost or changed a check: " + strings.TrimSpace(lost[i])
	}
	if len(lost) > len(gained) {
		return "lost a line: " + strings.TrimSpace(lost[0])
	}
	// A way out, no deeper than an old check that follows it, cuts that check off.
	if i := slices.IndexFunc(after, leave().MatchString); i >= 0 && slices.ContainsFunc(gained, leave().MatchString) {
		cut := after[i+1:]
		if end := slices.IndexFunc(cut, func(line string) bool { return indent(line) < indent(after[i]) }); end >= 0 {
			cut = cut[:end]
		}
		if len(missing(cut, gained)) > 0 {
			return "now ends before its checks"
		}
	}
	return ""
}

// dropped returns the lines of before that after has neither as they were, nor
// made fatal, as a script's last check must be before another can follow it.
func dropped(before, after []string) []string {
	gained := missing(after, before)
	for i, line := range gained {
		gained[i] = orFails().ReplaceAllString(line, "")
	}
	return missing(missing(before, after), gained)
}

func focuses(o outline) bool {
	return slices.ContainsFunc(o.shared, focus().MatchString) ||
		slices.ContainsFunc(o.names, func(name string) bool { return slices.ContainsFunc(o.tests[name], focus().MatchString) })
}
