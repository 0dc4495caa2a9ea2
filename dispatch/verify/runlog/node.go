package runlog

import (
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var (
	nodeCount  = lazy.Regexp(`^(?:#|ℹ) (tests|pass|skipped|todo|duration_ms) ([\d.]+)$`)
	tapResult  = lazy.Regexp(`^ *(not )?ok \d+ - (.*?)( # (?:SKIP|TODO).*)?$`)
	tapPlace   = lazy.Regexp(`^ +location: '(.+):\d+:\d+'$`)
	specResult = lazy.Regexp(`^ *(✔|✖|﹣|⚠) (.*) \([\d.]+ms\)( # .*)?$`)
	specPlace  = lazy.Regexp(`^test at (.+):\d+:\d+$`)
	tapEscapes = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// readNode reads both of node's reporters: TAP, and spec, the default from 23.
func readNode(l *Log) {
	counts := map[string]int{}
	for _, line := range l.lines {
		if hasPrefix(line, "# ", "ℹ ") {
			if m := nodeCount().FindStringSubmatch(line); m != nil {
				counts[m[1]] += number(m[2])
			}
		}
	}
	if _, ended := counts["duration_ms"]; !ended {
		return
	}
	l.saw(Node)
	l.lists[Node] = true
	l.Passes += counts["pass"]
	l.Skips += counts["skipped"] + counts["todo"]
	l.Empty = l.Empty || counts["tests"] == 0
	l.readTAP()
	l.readSpec()
}

func (l *Log) readTAP() {
	previous := 0
	for i, line := range l.lines {
		m := tapResult().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		t, printed := Test{Runner: Node, Name: tapEscapes.Replace(m[2])}, l.lines[previous:i]
		previous = i
		detail := until(l.lines[i+1:], func(line string) bool { return strings.TrimSpace(line) == "..." || tapResult().MatchString(line) })
		switch {
		case m[3] != "":
			l.Skipped[t] = true
		case m[1] == "":
			l.pass(t)
		case mentions(detail, "failureType: 'subtestsFailed'"):
		case mentions(detail, "failureType: 'hookFailed'") || mentions(detail, "failureType: 'cancelledByParent'"):
			l.Broken = append(l.Broken, t.Name)
		default:
			l.nodeFailure(t, firstFile(tapPlace(), detail), detail, printed)
		}
	}
}

func (l *Log) readSpec() {
	previous := 0
	printed := map[Test][]string{}
	for i, line := range l.lines {
		m := specResult().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		switch t := (Test{Runner: Node, Name: m[2]}); {
		case m[3] != "":
			l.Skipped[t] = true
		case m[1] == "✔":
			l.pass(t)
		case i > 0 && specPlace().MatchString(l.lines[i-1]): // the closing list, which leaves out groups
			detail := until(l.lines[i+1:], specResult().MatchString)
			l.nodeFailure(t, firstFile(specPlace(), l.lines[i-1:i]), detail, printed[t])
		default:
			printed[t] = l.lines[previous:i]
		}
		previous = i + 1
	}
}

// nodeFailure also takes a whole file's failure. Such a file either did not
// load, or is a plain script of assertions and so a test in itself.
func (l *Log) nodeFailure(t Test, file string, detail, printed []string) {
	asserted := func(line string) bool { return hasPrefix(line, "AssertionError", "# AssertionError") }
	if t.Name == file && !slices.ContainsFunc(printed, asserted) {
		l.Broken = append(l.Broken, file)
		return
	}
	l.fail(t, file, detail)
}

func mentions(lines []string, text string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
}
