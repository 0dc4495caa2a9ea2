// Package text makes other people's text safe to cut, print and quote. It knows
// terminals and Markdown, and nothing of where a text comes from. The gate
// imports it, so it compiles no pattern at start-up.
package text

import "unicode/utf8"

// Cut returns the longest start of s that fits in maxBytes and splits no character.
func Cut(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	end := max(maxBytes, 0)
	for floor := max(end-utf8.UTFMax+1, 0); end > floor && !utf8.RuneStart(s[end]); {
		end--
	}
	return s[:end]
}

// Tail returns the longest end of s that fits in maxBytes and splits no character.
func Tail(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	start := len(s) - max(maxBytes, 0)
	for ceiling := min(start+utf8.UTFMax-1, len(s)); start < ceiling && !utf8.RuneStart(s[start]); {
		start++
	}
	return s[start:]
}
