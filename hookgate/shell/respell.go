package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxRespellings is how many places in one text are respelled for the parser.
const maxRespellings = 16

// respell rewrites the place at which the parser failed, if that is a form which
// bash takes, into one that runs the same commands.
func respell(text string, err error) (respelled string, changed bool) {
	var at int
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		at = int(e.Pos.Offset())
	} else if e, ok := errors.AsType[syntax.LangError](err); ok {
		at = int(e.Pos.Offset())
	}
	if at >= len(text) {
		return text, false
	}
	// In "! ! list" and "time ! list", only the exit code depends on the mark.
	if strings.HasPrefix(text[at:], "! ") || strings.HasPrefix(text[at:], "!\t") {
		return text[:at] + text[at+1:], true
	}
	if start, end, ok := arrayKey(text, at); ok {
		return text[:start] + `"` + text[start:end] + `"` + text[end:], true
	}
	// The error may be placed at the dollar of "$((", or at a sum inside the subshell.
	before := text[:min(at+3, len(text))]
	for range 3 {
		open := strings.LastIndex(before, "((")
		if open < 0 {
			break
		}
		if !isArithmetic(text[open+2:]) {
			return text[:open+1] + " " + text[open+1:], true
		}
		before = before[:open+1]
	}
	return text, false
}

// arrayKey returns the bounds of the plain key of an associative array around
// at, as in ([*.go]=x) or ${names[a b]}. The parser takes it for arithmetic.
func arrayKey(text string, at int) (start, end int, ok bool) {
	start = strings.LastIndexByte(text[:at+1], '[') + 1
	end = start + strings.IndexAny(text[start:], "]\"'`$\\\n;&|<>()")
	if start == 0 || end <= start || end < at || text[end] != ']' {
		return 0, 0, false
	}
	return start, end, strings.IndexAny(text[end+1:], "=+:}") == 0
}

// isArithmetic reports whether what follows "((" is arithmetic. bash takes it
// for two subshells unless both parentheses close together.
func isArithmetic(text string) bool {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '\\':
			i++
		case '\'', '"':
			for i++; i < len(text) && text[i] != c; i++ {
				if c == '"' && text[i] == '\\' {
					i++
				}
			}
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return strings.HasPrefix(text[i+1:], ")")
			}
		}
	}
	return true
}

// closeDocuments breaks each line like "EOF)" in two. In a substitution bash
// ends the here-document there, while the parser reads on.
func closeDocuments(text string) string {
	if !strings.Contains(text, "<<") || !strings.Contains(text, ")") {
		return text
	}
	delimiters := map[string]bool{}
	var b strings.Builder
	copied, at := 0, 0
	for line := range strings.Lines(text) {
		if end := strings.IndexByte(line, ')'); end > 0 && delimiters[strings.Trim(line[:end], blanks)] {
			b.WriteString(text[copied:at] + strings.TrimRight(line[:end], blanks) + "\n")
			copied = at + end
		}
		if _, rest, found := strings.Cut(line, "<<"); found {
			rest = strings.TrimLeft(rest, "- \t'\"\\")
			if end := strings.IndexAny(rest, blanks+`'";&|<>)`); end > 0 {
				delimiters[rest[:end]] = true
			}
		}
		at += len(line)
	}
	if copied == 0 {
		return text
	}
	return b.String() + text[copied:]
}
