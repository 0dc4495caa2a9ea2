package xedant

import (
	"strconv"
	"strings"
)

// explain returns the line of a YAML parser's error, and what to do about
// it. The parser gives the line only as text, and does not name the slips that
// cannot be seen.
func explain(content string, err error) (line int, advice string) {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	number, rest, _ := strings.Cut(strings.TrimPrefix(cause, "line "), ": ")
	if n, err := strconv.Atoi(number); err == nil {
		line, cause = n, rest
	}
	at := 0
	// The parser often notices one line late, and sometimes names the line before.
	for s := range strings.Lines(content) {
		start := strings.TrimLeft(s, " ")
		switch at++; {
		case at < line-1 || at > line+1:
		case strings.HasPrefix(start, "\t"):
			return at, "YAML is not indented with tabs; use spaces"
		case strings.HasPrefix(start, "\u00a0") || strings.Contains(s, ":\u00a0") || strings.HasPrefix(start, "-\u00a0"):
			return at, "this line has a no-break space, as text from a web page does; use ordinary spaces"
		case strings.HasPrefix(s, "```"):
			return at, "a Markdown fence is not YAML; remove the lines of backticks"
		}
	}
	if strings.Contains(cause, "unknown escape") {
		return line, cause + "; put text with backslashes in single quotes"
	}
	return line, cause + "; correct the YAML"
}
