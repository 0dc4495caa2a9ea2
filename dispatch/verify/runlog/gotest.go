package runlog

import (
	"encoding/json"
	"maps"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var (
	goTest    = lazy.Regexp(`(?:=== (RUN|PAUSE|CONT) +|--- (PASS|FAIL|SKIP): )(\S+)(?: \([\d.]+s\))?$`)
	goPackage = lazy.Regexp(`^(ok  |FAIL|\?   )\t(\S+)(?:\t[\d.]+s|\t\(cached\)|[\t ]\[)`)
)

// readGo collects tests until the line that names their package.
func readGo(l *Log) {
	var order []string
	state := map[string]string{}
	for i, line := range l.lines {
		if len(order) > 0 && hasPrefix(line, "panic: ", "fatal error: ") {
			l.Stopped = true
			// Where go test names the test that panicked, the others were only running beside it.
			if strings.Contains(l.lines[i-1], "--- FAIL: ") {
				maps.DeleteFunc(state, func(_, s string) bool { return s == "RUN" || s == "CONT" })
			}
		}
		if strings.Contains(line, "=== ") || strings.Contains(line, "--- ") {
			if m := goTest().FindStringSubmatch(line); m != nil {
				if state[m[3]] == "" {
					order = append(order, m[3])
				}
				if state[m[3]] != "FAIL" { // -count may run it again
					state[m[3]] = m[1] + m[2]
				}
			}
		} else if m := goPackage().FindStringSubmatch(line); m != nil {
			l.goPackage(m[2], m[1] == "FAIL", order, state)
			order, state = nil, map[string]string{}
		}
	}
}

func (l *Log) goPackage(pkg string, failed bool, order []string, state map[string]string) {
	l.saw(Go)
	// A stack overflow, a timeout or os.Exit leaves the test with no result line.
	fell := func(name string) bool {
		return failed && (state[name] == "FAIL" || state[name] == "RUN" || state[name] == "CONT")
	}
	fellBelow := map[string]bool{}
	for _, name := range order {
		for i := range name {
			if name[i] == '/' && fell(name) {
				fellBelow[name[:i]] = true
			}
		}
	}
	known := len(l.Failed)
	for _, name := range order {
		switch t := (Test{Go, pkg, name}); {
		case fellBelow[name]:
		case fell(name):
			l.fail(t, "", nil)
		case state[name] == "PASS":
			l.pass(t)
			l.Passes++
		case state[name] == "SKIP":
			l.Skipped[t] = true
			l.Skips++
		}
		if state[name] != "FAIL" {
			l.lists[Go] = true
		}
	}
	if failed && len(l.Failed) == known {
		l.Broken = append(l.Broken, pkg)
	}
}

// unwrapGoJSON turns the events of go test -json back into its plain output.
// Packages run at once, so each one's lines are held until it ends.
func unwrapGoJSON(lines []string) []string {
	plain := make([]string, 0, len(lines))
	held := map[string][]byte{}
	for _, line := range lines {
		var event struct{ Action, Package, Test, Output string }
		if !hasPrefix(line, `{"Time":`, `{"ImportPath":`, `{"Action":`) || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			plain = append(plain, line)
			continue
		}
		held[event.Package] = append(held[event.Package], event.Output...)
		if event.Package == "" || event.Test == "" && (event.Action == "pass" || event.Action == "fail" || event.Action == "skip") {
			plain = append(plain, strings.Split(strings.TrimSuffix(string(held[event.Package]), "\n"), "\n")...)
			delete(held, event.Package)
		}
	}
	return plain
}
