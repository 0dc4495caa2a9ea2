package report

import (
	"regexp"
	"strings"
	"sync"

	"sentinel/internal/text"
)

// joiner is invisible, and stops GitHub from reading a mention, a reference or
// a comment across it.
const joiner = "\u2060"

var live = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)@\b|#\b|\bGH-\b|/issues/|/pull/|<!`)
})

func defuse(s string) string { return live().ReplaceAllString(s, "${0}"+joiner) }

// plain puts a sentence inside a line of Markdown. What it has in backquotes
// stays code, quoted afresh.
func plain(s string) string {
	parts := strings.Split(text.Cut(text.Line(s), 1000), "`")
	var out strings.Builder
	for i, part := range parts {
		if i%2 == 1 && i < len(parts)-1 && part != "" && (i == 1 || parts[i-1] != "") {
			out.WriteString(code(part))
			continue
		}
		for _, r := range defuse(part) {
			if strings.ContainsRune("\\*_[]<>|~&$", r) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
		}
	}
	return out.String()
}

// prose fences an agent's own words. They are defused too, since a squash
// merge can copy a description into a commit, where no fence counts.
func prose(s string) string {
	return text.Fence(wrap(defuse(text.Cut(text.Terminal(strings.TrimSpace(s)), 4000)), 100), "text")
}

// fenced quotes output or a diff.
func fenced(info, s string) string {
	return text.Fence(defuse(text.Terminal(strings.TrimRight(s, "\n"))), info)
}

func code(s string) string { return text.Code(defuse(text.Cut(s, 600))) }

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

// inert makes a title safe in a commit message, which has no quoting: it loses
// what would mention, close or skip.
func inert(s string) string {
	s = strings.NewReplacer("[", "(", "]", ")").Replace(text.Line(text.Visible(s)))
	s = live().ReplaceAllStringFunc(s, func(mark string) string { return strings.Trim(mark, "@#-/<!") + " " })
	if s = strings.Join(strings.Fields(s), " "); len(s) > 120 {
		return text.Cut(s, 119) + "…"
	}
	return s
}
