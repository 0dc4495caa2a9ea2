package shell

import (
	"strconv"
	"strings"
)

// unquote drops the backslash before each of the escapable characters, or
// before any character if none are named.
func unquote(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// unescape reads the C escapes of $'…' and printf, or those of echo -e, which
// leaves quotes escaped and starts an octal number with a zero.
func unescape(text string, echo bool) string {
	var b strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return b.String() + text
		}
		b.WriteString(before)
		decoded, length := escape(after, echo)
		b.WriteString(decoded)
		text = after[length:]
	}
}

// escape decodes what follows a backslash, and says how many bytes it took.
func escape(text string, echo bool) (string, int) {
	letter := text[0]
	if i := strings.IndexByte(`abeEfnrtv\`, letter); i >= 0 {
		return "\a\b\x1b\x1b\f\n\r\t\v\\"[i : i+1], 1
	}
	start, digits, base := 1, 0, 16
	switch {
	case !echo && strings.IndexByte(`'"?`, letter) >= 0:
		return text[:1], 1
	case letter == 'x':
		digits = 2
	case letter == 'u':
		digits = 4
	case letter == 'U':
		digits = 8
	case letter == '0' && echo:
		start, digits, base = 0, 4, 8
	case '0' <= letter && letter <= '7':
		start, digits, base = 0, 3, 8
	}
	for end := min(start+digits, len(text)); end > start; end-- {
		if n, err := strconv.ParseUint(text[start:end], base, 31); err == nil {
			if letter == 'u' || letter == 'U' {
				return string(rune(n)), end
			}
			return string([]byte{byte(n)}), end
		}
	}
	return `\`, 0
}
