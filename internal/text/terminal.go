package text

import (
	"fmt"
	"strings"
	"unicode"
)

// Terminal returns s in a form that cannot drive a terminal. Colour codes are
// dropped, line ends become "\n", tabs stay, and any other control character
// is spelled out, as in `\x1b`.
func Terminal(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	resume := 0
	for i, r := range s {
		switch {
		case i < resume:
		case r == '\x1b' && colourCode(s[i:]) > 0:
			resume = i + colourCode(s[i:])
		case r == '\r' && strings.HasPrefix(s[i:], "\r\n"):
		case r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			b.WriteByte('\n')
		case r != '\t' && unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is Terminal on one line: each run of line ends and tabs becomes a space,
// and the ends are trimmed.
func Line(s string) string {
	parts := strings.FieldsFunc(Terminal(s), func(r rune) bool { return r == '\n' || r == '\t' })
	return strings.TrimSpace(strings.Join(parts, " "))
}

// colourCode returns the length of the colour code that s starts with, or 0.
func colourCode(s string) int {
	params, ok := strings.CutPrefix(s, "\x1b[")
	if rest := strings.TrimLeft(params, "0123456789;:"); ok && strings.HasPrefix(rest, "m") {
		return len(s) - len(rest) + 1
	}
	return 0
}
