package runlog

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

// Absence is an error which says that code is missing or malformed, rather than
// wrong. Languages with no compile step raise it while a test runs.
type Absence struct {
	// Message is empty when there was no such error.
	Message string
	// RaisedIn is the repository's file that raised it or would not run, if that is known.
	RaisedIn string
}

// Absence looks through output that no runner explains. It passes over the
// lines that are also in healthy, a run of the same command that passed.
func (l *Log) Absence(healthy *Log) Absence {
	noise := make(map[string]bool, len(healthy.lines))
	for _, line := range healthy.lines {
		noise[line] = true
	}
	return findAbsence(l.lines, noise)
}

var (
	pythonAbsence = lazy.Regexp(`^(?:E\s+)?(?:(?:Import|ModuleNotFound|Name|Indentation|Tab)Error: |` +
		`AttributeError: .*(?:has no attribute|does not have the attribute)|` +
		`TypeError: .*(?:unexpected keyword argument|positional argument))`)
	// A value of the wrong type is a bug like any other.
	wrongValue    = lazy.Regexp(`'(?:NoneType|str|bytes|int|float|bool|list|tuple|dict|set)' object has no|for nil|SyntaxError: .*(?:JSON|is not valid)`)
	scriptAbsence = lazy.Regexp(`^(?:E\s+)?(?:error: ['"]?|Exception during run: )?(?:(?:Type|Reference)?Error(?: \[\w+\])?: )?(?:` +
		`(?:\(0 ?, \S+\)|\S+) is not (?:a function|a constructor|defined)|Cannot find (?:module|package) |require\(\) of ES Module |` +
		`Failed to (?:resolve import|load url) |Property .\S+ does not exist|(?:SyntaxError.*|The requested module .*) (?:does not provide an export|not found))`)
	syntaxError  = lazy.Regexp(`^(?:E\s+)?SyntaxError: `)
	shellAbsence = lazy.Regexp(`^(\S+): (?:line )?\d+: (?:.*: (?:command )?not found$|(?:\.: )?(?:cannot|Can't) open |\S+(?:\.sh|/[\w-]+): No such file|` +
		`[Ss]yntax error|unexpected EOF)|^(?:ba)?sh: \S+: No such file`)
	notExecutable = lazy.Regexp(`^\S+: (?:(?:line )?\d+: )?(\S+): Permission denied$`)
	compileError  = lazy.Regexp(`\.(?:c|cc|cpp|h|java):\d+(?::\d+)?: (?:fatal )?error: |undefined reference to |\berror (?:TS|CS)\d+:|^error\[E\d+\]|` +
		`\.go:\d+:\d+: |cannot find symbol|Unresolved reference|undefined (?:local variable or )?method |uninitialized constant |cannot load such file|` +
		`Call to undefined |can't open file '|No module named |No rule to make target `)

	pytestRaise = lazy.Regexp(`^(\S+\.py):\d+: \w+$`)
	pythonFrame = lazy.Regexp(`^(?:E?\s+File "([^"]+)", line \d+|(\S+\.py):\d+: in )`)
	scriptFrame = lazy.Regexp(`([^\s()']+):\d+:\d+\)?(?: \{)?$`)
)

func findAbsence(lines []string, noise map[string]bool) Absence {
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		var file string
		switch {
		case noise[raw] || wrongValue().MatchString(line):
			continue
		case pythonAbsence().MatchString(line):
			file = pythonRaiser(lines[:i], lines[i+1:])
		case scriptAbsence().MatchString(line):
			file = firstFile(scriptFrame(), lines[i+1:])
		case shellAbsence().MatchString(line):
			file = shellAbsence().FindStringSubmatch(line)[1]
			if !strings.ContainsAny(file, "./") {
				file = "" // the shell's own name
			}
		case syntaxError().MatchString(line):
			file = cmp.Or(pythonRaiser(lines[:i], lines[i+1:]), firstFile(scriptFrame(), lines[i+1:]))
		case notExecutable().MatchString(line):
			file = notExecutable().FindStringSubmatch(line)[1]
		case !compileError().MatchString(line):
			continue
		}
		if !filepath.IsLocal(file) || strings.HasPrefix(file, "node:") || strings.HasPrefix(file, "<") ||
			strings.Contains(file, "node_modules/") || strings.Contains(file, "site-packages/") {
			file = ""
		}
		return Absence{Message: strings.TrimPrefix(strings.TrimPrefix(line, "E   "), "error: "), RaisedIn: strings.TrimPrefix(file, "./")}
	}
	return Absence{}
}

// pythonRaiser finds the innermost frame. Pytest's long form prints it after
// the error, and every other form before.
func pythonRaiser(above, below []string) string {
	if file := firstFile(pytestRaise(), below); file != "" {
		return file
	}
	for _, line := range slices.Backward(above) {
		if m := pythonFrame().FindStringSubmatch(line); m != nil {
			return m[1] + m[2]
		}
	}
	return ""
}

func firstFile(frame *regexp.Regexp, lines []string) string {
	for _, line := range lines {
		if m := frame.FindStringSubmatch(line); m != nil {
			return m[1]
		}
	}
	return ""
}
