package testdiff

import (
	"path"
	"regexp"
	"strings"
	"unicode"
)

// outline is a file of test code, without comments, imports or blank lines.
type outline struct {
	names []string
	// tests holds each test's lines. Tests with the same name are joined.
	tests map[string][]string
	// shared holds the lines outside any test. In a language whose tests cannot
	// be told apart, that is all of them.
	shared []string
}

// language is as much of a grammar as it takes to find where tests begin and end.
type language struct {
	// test matches a test's first line; its groups, joined, are the name.
	test *regexp.Regexp
	// marked is set if a test needs an attribute to tell it from a function.
	marked  bool
	comment string
	// longQuote opens and closes a string of several lines.
	longQuote string
}

var (
	golang = language{test: regexp.MustCompile(`^func (?:\([^)]*\) )?((?:Test|Example|Fuzz)[\pL\d_]*)\(`), comment: "//", longQuote: "`"}
	python = language{test: regexp.MustCompile(`^\s*(?:async )?def (test[\pL\d_]*)\(`), comment: "#", longQuote: `"""`}
	rust   = language{test: regexp.MustCompile(`^\s*(?:#\[.*\]\s*)?(?:pub )?(?:async )?fn (\w+)`), marked: true, comment: "//"}
	script = language{
		test:    regexp.MustCompile(`^\s*(?:await )?(?:[xf]?it|x?test)(?:\.\w+)*(?:\([^'"` + "`" + `].*?\))?\(\s*(?:'((?:\\.|[^'])*)'|"((?:\\.|[^"])*)"|` + "`([^`]*)`)"),
		comment: "//", longQuote: "`",
	}

	rustMark   = regexp.MustCompile(`#\[(?:\w+::)*(?:test|rstest|test_case)\b`)
	shortQuote = regexp.MustCompile(`"(?:\\.|[^"\\` + "`" + `])*` + "`+" + `(?:\\.|[^"\\` + "`" + `])*"|'` + "`" + `'`)
	// trivia are lines that check nothing: imports, and the frame around tests.
	trivia = regexp.MustCompile(`^(?:(?:package|import|use|using) |from \S+ import |(?:const|let|var) .*= require\(|(?:\w+ )?"[\w./-]+"$|` +
		`[\w.]+,?$|\} from |[\])};,\s]+$|(?:describe|suite|context)\(|class Test\w*.*:$|class \w+\((?:unittest\.)?TestCase\):$|['"]use strict)`)
)

func languageOf(file string) (lang language, code bool) {
	switch path.Ext(file) {
	case ".go":
		return golang, true
	case ".py":
		return python, true
	case ".rs":
		return rust, true
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return script, true
	case ".sh", ".bash", ".bats", ".rb", ".exs", ".cr", ".pl", ".t", "":
		return language{comment: "#"}, true
	case ".c", ".cc", ".cpp", ".cxx", ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".php", ".swift", ".dart", ".zig":
		return language{comment: "//"}, true
	case ".lua":
		return language{comment: "--"}, true
	}
	return language{}, false
}

// isCode tells code from data. Code under a fixtures folder is data.
func isCode(file string) bool {
	_, code := languageOf(file)
	return code && !strings.Contains("/"+file, "/testdata/") && !strings.Contains(file, "fixtures/")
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
	var quoted, inComment bool
	for line := range strings.SplitSeq(text, "\n") {
		trimmed, wasQuoted := strings.TrimSpace(line), quoted
		if !quoted && lang.comment == "//" && (inComment || strings.HasPrefix(trimmed, "/*")) {
			inComment = !strings.Contains(trimmed, "*/")
			continue
		}
		// A Go example's comment is what it checks, and a build constraint can switch a file off.
		meaningful := strings.HasPrefix(name, "Example") || strings.HasPrefix(line, "//go:build")
		if trimmed == "" || !quoted && !meaningful && strings.HasPrefix(trimmed, lang.comment) {
			continue
		}
		if lang.longQuote != "" && strings.Contains(line, lang.longQuote) &&
			strings.Count(shortQuote.ReplaceAllString(line, ""), lang.longQuote)%2 == 1 {
			quoted = !quoted
		}
		inside := wasQuoted || indent(line) > depth || indent(line) == depth && strings.ContainsAny(trimmed[:1], ")]}")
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
		} else if o.shared, marks = append(o.shared, marks...), nil; lang.test == nil || !trivia.MatchString(trimmed) {
			o.shared = append(o.shared, line)
		}
	}
	o.shared = append(o.shared, marks...)
	return o
}

func (l language) declares(line string, marks []string) string {
	if l.test == nil {
		return ""
	}
	m := l.test.FindStringSubmatch(line)
	if m == nil || l.marked && !rustMark.MatchString(strings.Join(marks, "")+line) {
		return ""
	}
	return strings.NewReplacer(`\'`, "'", `\"`, `"`).Replace(strings.Join(m[1:], ""))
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
