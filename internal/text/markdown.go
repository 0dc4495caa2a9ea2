package text

import (
	"fmt"
	"strings"
	"unicode"
)

// maxTicks bounds a run of backticks. GitHub's parser stops counting at 80 in a
// code span and at 255 in a fence, so a longer run could not be outdone.
const maxTicks = 64

// Fence returns a Markdown code block, with no final newline, that s cannot
// leave. It must be placed at the start of a line.
func Fence(s, info string) string {
	s, longest := boundTicks(strings.TrimRight(Terminal(s), "\n"))
	fence := strings.Repeat("`", max(3, longest+1))
	return fence + strings.ReplaceAll(Line(info), "`", "") + "\n" + s + "\n" + fence
}

// Code returns s as inline code on one line, safe in a table cell too.
func Code(s string) string {
	s = Line(s)
	switch {
	case s == "":
		return ""
	case strings.Contains(s, "|"):
		// In a code span a pipe ends a table's cell, and its escape shows outside one.
		return "<code>" + entities(s) + "</code>"
	}
	s, longest := boundTicks(s)
	if longest > 0 {
		s = " " + s + " "
	}
	ticks := strings.Repeat("`", longest+1)
	return ticks + s + ticks
}

// boundTicks splits runs of backticks longer than maxTicks with a space, and
// returns the length of the longest run left.
func boundTicks(s string) (bounded string, longest int) {
	var b strings.Builder
	b.Grow(len(s))
	run := 0
	for i := range len(s) {
		switch {
		case s[i] != '`':
			run = 0
		case run == maxTicks:
			b.WriteByte(' ')
			run = 1
		default:
			run++
		}
		longest = max(longest, run)
		b.WriteByte(s[i])
	}
	return b.String(), longest
}

func entities(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -/,=", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "&#%d;", r)
		}
	}
	return b.String()
}
