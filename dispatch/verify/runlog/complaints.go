package runlog

import (
	"path"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

var (
	complaint = lazy.Regexp(`(?i)fail|error|not ok`)
	// A test's name may speak of errors too.
	approval = lazy.Regexp(`(?i)^\W*(?:ok|pass(?:ed)?)\b[^,]*$|^\s*[✓✔]|(?:[:.]|\t) *(?:ok|pass(?:ed)?)\W*$`)
	failures = lazy.Regexp(`(?i)(?:^\W*|[,;] *)(\d+) (?:\w+ )?fail|\bfail(?:ed|ures)[:=] *(\d+)`)
	digits   = lazy.Regexp(`\d+`)
)

// ComplainsMore is the best comparison that unreadable output allows: whether l
// has a line about a failure that before lacks, or counts more failures. It
// passes over the lines that name one of the files in own, and those of harmless,
// which is what these print when they pass.
func (l *Log) ComplainsMore(before, harmless *Log, own []string) bool {
	known, counted := before.complaints(own)
	excused, _ := harmless.complaints(own)
	found, count := l.complaints(own)
	for line, times := range found {
		if times > known[line]+excused[line] {
			return true
		}
	}
	return count > counted
}

func (l *Log) complaints(own []string) (lines map[string]int, count int) {
	lines = map[string]int{}
	for _, line := range l.lines {
		if !complaint().MatchString(line) {
			continue
		}
		if m := failures().FindStringSubmatch(line); m != nil {
			count = number(m[1] + m[2]) // the last is the total
		}
		if !approval().MatchString(line) && !slices.ContainsFunc(own, func(file string) bool { return strings.Contains(line, path.Base(file)) }) {
			lines[digits().ReplaceAllString(line, "0")]++
		}
	}
	return lines, count
}
