package runlog

import (
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var jestFile = lazy.Regexp(`^ ?(?:PASS|FAIL) +(?:.* )?(\S+\.\w+)(?: \([\d.]+ m?s.*\))?$`)

func readJest(l *Log) {
	l.Empty = l.Empty || slices.ContainsFunc(l.lines, func(line string) bool {
		return hasPrefix(line, "No tests found, exiting", "No test files found, exiting")
	})
	if !slices.ContainsFunc(l.lines, func(line string) bool { return hasPrefix(line, "Test Suites: ") }) {
		return
	}
	l.saw(Jest)
	file, repeating := "", false
	for i, line := range l.lines {
		name, heading := strings.CutPrefix(line, "  ● ")
		switch {
		case line == "Summary of all failing tests":
			repeating = true
		case hasPrefix(line, "Tests: "):
			l.count(line)
			repeating = false
		case hasPrefix(line, "PASS ", "FAIL ", " PASS ", " FAIL "):
			if m := jestFile().FindStringSubmatch(line); m != nil {
				file = strings.TrimPrefix(m[1], "./")
			}
		case !heading || repeating || name == "Console" || hasPrefix(name, " ", "Cannot log after"):
		case name == "Test suite failed to run":
			l.Broken = append(l.Broken, file)
		default:
			l.fail(Test{Jest, file, strings.ReplaceAll(name, " › ", " > ")}, file, until(l.lines[i+1:], func(line string) bool {
				return hasPrefix(line, "  ● ") || line != "" && line[0] != ' '
			}))
		}
	}
}

var vitestFailure = lazy.Regexp(`^ FAIL  +(?:\|.*?\| |\S+  )?(\S+)(?: > (.+)| \[ .* \])$`)

func readVitest(l *Log) {
	if !slices.ContainsFunc(l.lines, func(line string) bool { return hasPrefix(line, " Test Files  ") }) {
		return
	}
	l.saw(Vitest)
	suites := false
	var sharing []Test // tests with the same error are listed together above it
	for i, line := range l.lines {
		switch {
		case hasPrefix(line, "⎯") && strings.Contains(line, " Failed "):
			suites = strings.Contains(line, "Failed Suites")
		case hasPrefix(line, "⎯") && strings.Contains(line, " Unhandled Errors "):
			l.Broken = append(l.Broken, "unhandled errors")
		case hasPrefix(line, "      Tests  "):
			l.count(line)
		case hasPrefix(line, " FAIL  "):
			if m := vitestFailure().FindStringSubmatch(line); m != nil && suites {
				l.Broken = append(l.Broken, m[1])
			} else if m != nil {
				sharing = append(sharing, Test{Vitest, m[1], m[2]})
			}
		case len(sharing) > 0:
			absent := findAbsence(until(l.lines[i:], func(line string) bool { return hasPrefix(line, "⎯", " FAIL  ") }), nil)
			for _, t := range sharing {
				l.fail(t, t.Suite, nil)
				l.Failed[len(l.Failed)-1].Absent = absent
			}
			sharing = nil
		}
	}
}
