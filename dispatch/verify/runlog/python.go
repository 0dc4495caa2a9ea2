package runlog

import (
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var (
	pytestEnd     = lazy.Regexp(`^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)|no tests ran) in [\d.]+s`)
	pytestSummary = lazy.Regexp(`^(PASSED|FAILED|SUBFAIL\S*|ERROR) (\S+?\.\w+)(?:::([^\[ ]+(?:\[.*?\])?))?(?: - (.*))?$`)
	pytestHeading = lazy.Regexp(`^_+ (.*[^_ ].*) _+$`)
)

func readPytest(l *Log) {
	var summary [][]string
	details := map[string][][]string{} // by heading, which tests in two files may share
	summing := false                   // until then, such lines are a test's own output
	for i, line := range l.lines {
		switch {
		case hasPrefix(line, "=") && strings.Contains(line, " short test summary info "):
			summing = true
		case summing && hasPrefix(line, "PASSED ", "FAILED ", "SUBFAIL", "ERROR "):
			if m := pytestSummary().FindStringSubmatch(line); m != nil {
				summary = append(summary, m)
			}
		case hasPrefix(line, "ImportError while loading conftest"):
			l.saw(Pytest)
			l.Broken = append(l.Broken, "conftest.py")
		case hasPrefix(line, "!!!") && strings.Contains(line, "stopping after"):
			l.Stopped = true
		case hasPrefix(line, "_"):
			if m := pytestHeading().FindStringSubmatch(line); m != nil {
				details[m[1]] = append(details[m[1]], until(l.lines[i+1:], func(line string) bool {
					return hasPrefix(line, "===", "-----") || pytestHeading().MatchString(line)
				}))
			}
		case strings.Contains(line, " in "):
			if m := pytestEnd().FindStringSubmatch(line); m != nil {
				l.saw(Pytest)
				l.count(m[1])
				l.Empty = l.Empty || m[1] == "no tests ran"
				l.pytestSummary(summary, details)
				summary, details, summing = nil, map[string][][]string{}, false
			}
		}
	}
	// With -q twice, as when the settings have it too, there is no closing line.
	if len(summary) > 0 {
		l.saw(Pytest)
		counted := len(l.Passed)
		l.pytestSummary(summary, details)
		l.Passes += len(l.Passed) - counted
	}
}

func (l *Log) pytestSummary(summary [][]string, details map[string][][]string) {
	for _, m := range summary {
		switch t := (Test{Pytest, m[2], m[3]}); m[1] {
		case "PASSED":
			l.pass(t)
		case "ERROR":
			l.Broken = append(l.Broken, strings.TrimSuffix(t.Suite+"::"+t.Name, "::"))
		default:
			detail := []string{m[4]}
			if heading := strings.ReplaceAll(t.Name, "::", "."); len(details[heading]) > 0 {
				detail, details[heading] = details[heading][0], details[heading][1:]
			}
			l.fail(t, t.Suite, detail)
		}
	}
}

var (
	unittestFailure = lazy.Regexp(`^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)`)
	unittestEnd     = lazy.Regexp(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestSkips   = lazy.Regexp(`(?:skipped|expected failures)=(\d+)`)
)

func readUnittest(l *Log) {
	failed := map[Test]bool{} // each subtest has a heading of its own
	for i, line := range l.lines {
		if !hasPrefix(line, "FAIL: ", "ERROR: ", "Ran ") {
			continue
		}
		if m := unittestFailure().FindStringSubmatch(line); m != nil && i > 0 && hasPrefix(l.lines[i-1], "=====") {
			t := Test{Unittest, strings.TrimSuffix(m[2], "."+m[1]), m[1]}
			failed[t] = true
			if strings.HasPrefix(t.Suite, "unittest.loader") || hasPrefix(t.Name, "setUp", "tearDown") {
				l.Broken = append(l.Broken, t.Name)
				continue
			}
			l.fail(t, "", until(l.lines[i+1:], func(line string) bool { return hasPrefix(line, "=====", "Ran ") }))
		} else if m := unittestEnd().FindStringSubmatch(line); m != nil {
			l.saw(Unittest)
			skips := 0
			for _, skip := range unittestSkips().FindAllStringSubmatch(strings.Join(l.lines[i:min(i+3, len(l.lines))], " "), -1) {
				skips += number(skip[1])
			}
			l.Skips += skips
			l.Passes += max(0, number(m[1])-skips-len(failed))
			l.Empty = l.Empty || m[1] == "0"
			failed = map[Test]bool{}
		}
	}
}
