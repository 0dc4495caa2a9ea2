package report

import (
	"regexp"
	"strings"
	"sync"

	"sentinel/internal/text"
)

// joiner is invisible, and stops GitHub from reading a mention, a reference or
// a directive across it.
const joiner = "\u2060"

// live finds what acts in prose or in a commit message. The joiner goes after
// the first character of each match.
var live = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)@\w|#\d|GH-\d|/(issues|pull|discussions)/\d|<!--|\[\s*(skip|ci|no|actions)[ _-]|skip-checks:|\*NO_CI`)
})

// forged finds the start of sentinel's marker.
var forged = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<!--\s*sentinel`) })

func defuse(pattern *regexp.Regexp, s string) string {
	// One match can hide the start of another.
	for pattern.MatchString(s) {
		s = pattern.ReplaceAllStringFunc(s, func(match string) string { return match[:1] + joiner + match[1:] })
	}
	return s
}

// quoter puts other people's text into Markdown.
type quoter struct {
	// limit is the length in bytes of one sentence or command.
	limit int
	// copied is set for a description, which a squash merge may copy into a
	// commit, where no fence counts. Elsewhere code stays exact, to be copied.
	copied bool
}

func (q quoter) verbatim(s string) string {
	if q.copied {
		return defuse(live(), s)
	}
	return defuse(forged(), s)
}

// Plain puts a sentence inside a line. What it has in backquotes stays code.
func (q quoter) Plain(s string) string {
	var out strings.Builder
	for rest := shorten(text.Line(s), q.limit); rest != ""; {
		before, after, _ := strings.Cut(rest, "`")
		quoted, after, closed := strings.Cut(after, "`")
		// Two spans side by side would read as one.
		if !closed || strings.TrimSpace(quoted) == "" || before == "" && out.Len() > 0 {
			out.WriteString(escape(rest))
			break
		}
		out.WriteString(escape(before) + q.Code(quoted))
		rest = after
	}
	return unblock(out.String())
}

func escape(s string) string {
	var out strings.Builder
	for _, r := range defuse(live(), s) {
		switch {
		case r == '`':
			out.WriteString("&grave;") // an escaped one would still lengthen a span's closer
			continue
		case strings.ContainsRune("\\*_[]<>|~&$", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// unblock keeps a sentence from starting a heading, a list or a rule.
func unblock(s string) string {
	rest := strings.TrimLeft(s, "0123456789")
	marks := "#-+="
	if rest != s {
		marks = ".)"
	}
	if strings.IndexAny(rest, marks) != 0 {
		return s
	}
	return s[:len(s)-len(rest)] + `\` + rest
}

// Code quotes a command or a name inside a line.
func (q quoter) Code(s string) string { return text.Code(q.verbatim(shorten(text.Line(s), q.limit))) }

// Fenced quotes output or a diff.
func (q quoter) Fenced(info, s string) string { return text.Fence(q.verbatim(text.Terminal(s)), info) }

// Prose fences an agent's own words.
func (q quoter) Prose(s string) string {
	return q.Fenced("text", wrap(shorten(strings.TrimSpace(text.Terminal(s)), 4*q.limit), 100))
}

func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Cut(s, limit) + "…"
}

// wrap breaks long lines at spaces, since a fence does not.
func wrap(s string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(s) {
		for len(line) > width {
			at := strings.LastIndexByte(line[:width], ' ')
			if at <= 0 {
				break
			}
			out.WriteString(line[:at] + "\n")
			line = line[at+1:]
		}
		out.WriteString(line)
	}
	return out.String()
}
