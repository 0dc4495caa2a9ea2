package testdiff

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

// language is as much of a grammar as it takes to find where tests begin and end.
type language struct {
	// test matches a test's first line; its groups, joined, are the name.
	test func() *regexp.Regexp
	// marked is set if a test needs an attribute to tell it from a function.
	marked  bool
	comment string
	// longQuotes open and close a string of several lines.
	longQuotes []string
	// raw is set if a backslash means nothing in such a string.
	raw bool
}

var (
	golang = language{test: lazy.Regexp(`^func (?:\([^)]*\) )?((?:Test|Example|Fuzz)[\pL\d_]*)\(`), comment: "//", longQuotes: []string{"`"}, raw: true}
	python = language{test: lazy.Regexp(`^\s*(?:async )?def (test[\pL\d_]*)\(`), comment: "#", longQuotes: []string{`"""`, "'''"}}
	rust   = language{test: lazy.Regexp(`^\s*(?:#\[.*\]\s*)?(?:pub )?(?:async )?fn (\w+)`), marked: true, comment: "//"}
	script = language{
		test:    lazy.Regexp(`^\s*(?:await )?(?:[xf]?it|x?test)(?:\.\w+)*(?:\([^'"` + "`" + `].*?\))?\(\s*(?:'((?:\\.|[^'])*)'|"((?:\\.|[^"])*)"|` + "`([^`]*)`)"),
		comment: "//", longQuotes: []string{"`"},
	}

	rustMark = lazy.Regexp(`#\[(?:\w+::)*(?:test|rstest|test_case)\b`)
	// trivia are lines that check nothing: imports, and the frame around tests.
	trivia = lazy.Regexp(`^(?:(?:package|import|use|using) |from \S+ import |(?:const|let|var) .*= require\(|(?:\w+ )?"[\w./-]+"$|` +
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

func (l language) declares(line string, marks []string) string {
	if l.test == nil {
		return ""
	}
	m := l.test().FindStringSubmatch(line)
	if m == nil || l.marked && !rustMark().MatchString(strings.Join(marks, "")+line) {
		return ""
	}
	return strings.NewReplacer(`\'`, "'", `\"`, `"`).Replace(strings.Join(m[1:], ""))
}

// openAfter returns the quote of the long string that is open at a line's end,
// given the one that was open at its start.
func (l language) openAfter(line, quote string) string {
	for rest := line; rest != "" && l.longQuotes != nil; {
		step := 1
		switch long := slices.IndexFunc(l.longQuotes, func(q string) bool { return strings.HasPrefix(rest, q) }); {
		case rest[0] == '\\' && (!l.raw || quote != "`"):
			step = 2
		case quote != "":
			if strings.HasPrefix(rest, quote) {
				step, quote = len(quote), ""
			}
		case long >= 0:
			step, quote = len(l.longQuotes[long]), l.longQuotes[long]
		case rest[0] == '"' || rest[0] == '\'':
			quote = rest[:1]
		case strings.HasPrefix(rest, l.comment):
			return ""
		}
		rest = rest[min(step, len(rest)):]
	}
	if !slices.Contains(l.longQuotes, quote) {
		return ""
	}
	return quote
}
