package screen

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// narrowest is the least room that a text is squeezed into.
const narrowest = 16

// cells returns how many of a terminal's columns a character takes.
func cells(r rune) int {
	switch {
	case r < unicode.MaxASCII:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func widthOf(s string) (n int) {
	for _, r := range s {
		n += cells(r)
	}
	return n
}

// truncate ends in an ellipsis if it had to cut.
func truncate(s string, room int) string {
	if widthOf(s) <= room {
		return s
	}
	used := 1
	for i, r := range s {
		if used += cells(r); used > room {
			return strings.TrimRight(s[:i], " ") + "…"
		}
	}
	return s
}

// wrap breaks only at spaces, so that a URL stays whole. No room means no limit.
func wrap(s string, room int) (lines []string) {
	start, at, used := 0, 0, 0
	for word := range strings.SplitAfterSeq(s, " ") {
		if room > 0 && used > 0 && used+widthOf(strings.TrimSuffix(word, " ")) > room {
			lines, start, used = append(lines, strings.TrimRight(s[start:at], " ")), at, 0
		}
		at, used = at+len(word), used+widthOf(word)
	}
	return append(lines, s[start:])
}
