package testdiff

import (
	"strings"
	"unicode"
)

// outline is a file of test code, without comments or blank lines.
type outline struct {
	names []string
	// tests holds each test's lines. Tests with the same name are joined.
	tests map[string][]string
	// shared holds the lines outside any test. In a language whose tests cannot
	// be told apart, that is all of them.
	shared []string
	// frame holds the lines that check nothing, but may decide what the rest means.
	frame []string
}

// newOutline goes by indentation, which formatted code in all these languages
// shares. Lines that it misjudges end up in shared, where they are still compared.
func newOutline(file, text string) outline {
	o := outline{tests: map[string][]string{}}
	if !isCode(file) {
		return o
	}
	lang, _ := languageOf(file)
	var name string    // of the test being read
	var depth int      // of its first line, or of the first of marks
	var marks []string // decorators or attributes that wait for their function
	var quote string   // that of the long string being read
	var inComment bool
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
		o.frame = []string{first}
	}
	for line := range strings.SplitSeq(text, "\n") {
		trimmed, quoted := strings.TrimSpace(line), quote != ""
		if !quoted && lang.comment == "//" && (inComment || strings.HasPrefix(trimmed, "/*")) {
			inComment = !strings.Contains(trimmed, "*/")
			continue
		}
		// A Go example's comment is what it checks, and a build constraint can switch a file off.
		meaningful := strings.HasPrefix(name, "Example") || strings.HasPrefix(line, "//go:build")
		if trimmed == "" || !quoted && !meaningful && strings.HasPrefix(trimmed, lang.comment) {
			continue
		}
		quote = lang.openAfter(line, quote)
		inside := quoted || indent(line) > depth || indent(line) == depth && strings.ContainsAny(trimmed[:1], ")]}")
		if name != "" && inside {
			o.tests[name] = append(o.tests[name], line)
			continue
		}
		if len(marks) > 0 && inside {
			marks = append(marks, line)
			continue
		}
		depth = indent(line)
		if name = lang.declares(line, marks); name != "" {
			if o.tests[name] == nil {
				o.names = append(o.names, name)
			}
			o.tests[name], marks = append(append(o.tests[name], marks...), line), nil
		} else if strings.HasPrefix(trimmed, "@") || strings.HasPrefix(trimmed, "#[") {
			marks = append(marks, line)
		} else if o.shared, marks = append(o.shared, marks...), nil; lang.test == nil || !trivia().MatchString(trimmed) {
			o.shared = append(o.shared, line)
		} else if strings.Trim(trimmed, "])};, ") != "" {
			o.frame = append(o.frame, line)
		}
	}
	o.shared = append(o.shared, marks...)
	return o
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// squeeze drops what a formatter may change: spacing, separators, kind of quote.
func squeeze(lines ...string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) || r == ',' || r == ';':
			return -1
		case r == '\'':
			return '"'
		}
		return r
	}, strings.Join(lines, ""))
}

// missing returns the lines of from that have no counterpart in to.
func missing(from, to []string) []string {
	have := map[string]int{}
	for _, line := range to {
		have[squeeze(line)]++
	}
	var lines []string
	for _, line := range from {
		if key := squeeze(line); have[key] > 0 {
			have[key]--
		} else if strings.Trim(key, "()[]{}") != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
