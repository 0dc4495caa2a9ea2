package text

import (
	"strings"
	"unicode"
)

// Visible drops from Markdown what a person who approves it on GitHub does not
// see: comments and invisible characters. Comments go even inside code, since
// a wrong guess at where code ends would let hidden text through.
func Visible(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	// Comments go first: an invisible character inside "-->" keeps one open.
	s = dropLinkComments(dropComments(s))
	var b strings.Builder
	b.Grow(len(s))
	resume := 0
	for i, r := range s {
		if r == '\x1b' {
			resume = i + colourCode(s[i:])
		}
		if i >= resume && !invisible(r) {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func invisible(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func dropComments(s string) string {
	var b strings.Builder
	for at := 0; ; {
		start := strings.Index(s[at:], "<!--")
		if start < 0 {
			return b.String() + s[at:]
		}
		start += at
		b.WriteString(s[at:start])
		// "<!-->" is a whole comment, so the search starts inside the opener.
		length := strings.Index(s[start+2:], "-->")
		if length < 0 {
			if inProse(s[:start]) {
				b.WriteString(s[start:])
			}
			return b.String()
		}
		at = start + 2 + length + len("-->")
	}
}

// inProse reports whether a "<!--" that is never closed shows as typed after
// this text. At the start of a block, or in HTML, it hides all that follows.
func inProse(before string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return !strings.ContainsAny(before, "<") && !strings.Contains(line, "]:") &&
		strings.ContainsFunc(line, func(r rune) bool { return r == '`' || unicode.IsLetter(r) })
}

// dropLinkComments drops lines such as "[//]: # (note)": definitions of a link
// to nowhere, which Markdown authors use as comments.
func dropLinkComments(s string) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		label, target, _ := strings.Cut(strings.TrimSpace(line), "]:")
		target, _, _ = strings.Cut(strings.TrimSpace(target), " ")
		if !strings.HasPrefix(label, "[") || target != "#" && target != "<>" {
			b.WriteString(line)
		}
	}
	return b.String()
}
