package runlog

import (
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var (
	cargoTarget   = lazy.Regexp(`^ +(?:Running (?:unittests )?(\S+) \(|Doc-tests )`)
	cargoTest     = lazy.Regexp(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|ignored)`)
	cargoOverflow = lazy.Regexp(`^thread '(.+)'(?: \(\d+\))? has overflowed its stack`)
	cargoCompile  = lazy.Regexp("^error: could not compile `([^`]+)`")
	docLine       = lazy.Regexp(` \(line \d+\)$`)
)

func readCargo(l *Log) {
	file := ""
	// A doc test is named for its line, which moves with every edit above it.
	test := func(name string) Test { return Test{Cargo, file, docLine().ReplaceAllString(name, "")} }
	for i, line := range l.lines {
		if !hasPrefix(line, "test ", "   ", "thread '", "error: ") {
			continue
		}
		if m := cargoTarget().FindStringSubmatch(line); m != nil {
			file = m[1]
		} else if m := cargoCompile().FindStringSubmatch(line); m != nil {
			l.saw(Cargo)
			l.Broken = append(l.Broken, m[1])
		} else if m := cargoOverflow().FindStringSubmatch(line); m != nil {
			l.saw(Cargo)
			l.fail(test(m[1]), file, nil)
		} else if m := cargoTest().FindStringSubmatch(line); m != nil && m[2] == "ok" {
			l.pass(test(m[1]))
		} else if m != nil {
			l.Skipped[test(m[1])] = true
		} else if hasPrefix(line, "error: test failed, to rerun") {
			l.Stopped = true
		} else if hasPrefix(line, "error: ") && (strings.HasSuffix(line, " target failed:") || strings.HasSuffix(line, " targets failed:")) {
			l.Stopped = false // only --no-fail-fast sums up
		} else if hasPrefix(line, "test result: ") {
			l.saw(Cargo)
			l.count(line)
			// The list above the result has the same form with and without -q.
			first := max(0, i-1)
			for first > 0 && hasPrefix(l.lines[first-1], "    ") {
				first--
			}
			if first > 0 && l.lines[first-1] == "failures:" {
				for _, name := range l.lines[first : i-1] {
					l.fail(test(strings.TrimSpace(name)), file, nil)
				}
			}
		}
	}
}
