// Package narrow turns a command that runs a whole suite into one that runs a
// few of its tests. Names go in as quoted arguments, never as shell code. It
// runs nothing, and whoever does must check that the tests really ran.
package narrow

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/dispatch/verify/runlog"
)

// Test is a test to run. Either field may be empty.
type Test struct{ File, Name string }

// maxTests keeps a command short enough to show and to execute.
const maxTests = 50

// Command returns command narrowed to tests, or "" if it cannot be. The log is
// of an earlier run: it names the runner, and holds the line that npm or make
// echoed for it.
func Command(command string, log *runlog.Log, tests []Test) string {
	if len(log.Runners) == 0 {
		return scripts(tests)
	}
	for _, runner := range log.Runners {
		own := slices.DeleteFunc(slices.Clone(tests), func(t Test) bool { return t.File != "" && !runner.Runs(t.File) })
		if len(own) == 0 || len(own) > maxTests {
			continue
		}
		if c, ok := findCall(runner, command, log); ok {
			return strings.Join(slices.Concat(c.program, c.options(runner), quote(selection(runner, own))), " ")
		}
	}
	return ""
}

// Unstopped returns command in a form that goes on after a failure, or "".
func Unstopped(command string, log *runlog.Log) string {
	if len(log.Runners) != 1 {
		return ""
	}
	switch c, ok := findCall(log.Runners[0], command, log); {
	case ok && log.Runners[0] == runlog.Cargo:
		return strings.Join(slices.Concat(c.program, []string{"--no-fail-fast"}, c.arguments), " ")
	case ok && log.Runners[0] == runlog.Pytest:
		return strings.Join(slices.Concat(c.program, c.arguments, []string{"--maxfail=0"}), " ")
	}
	return ""
}

// scripts runs shell tests one by one, which needs no knowledge of their runner.
func scripts(tests []Test) string {
	var calls []string
	for _, t := range tests {
		if ext := path.Ext(t.File); ext == ".sh" || ext == ".bash" {
			calls = append(calls, strings.Join(quote([]string{ext[1:], local(t.File)}), " "))
		}
	}
	if len(calls) > maxTests {
		return ""
	}
	return strings.Join(calls, " && ")
}

// selection returns the arguments with which runner picks out tests.
func selection(runner runlog.Runner, tests []Test) []string {
	var files, names, patterns []string
	everyFile, everyName := true, true
	for _, t := range tests {
		file := local(t.File)
		if runner == runlog.Go {
			file = local(path.Dir(t.File))
		}
		if t.File != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
		if t.Name != "" && !slices.Contains(names, t.Name) {
			names, patterns = append(names, t.Name), append(patterns, regexp.QuoteMeta(t.Name))
		}
		everyFile = everyFile && t.File != ""
		everyName = everyName && t.Name != "" && !strings.ContainsAny(t.Name, "%$") // a template
	}
	if !everyFile {
		files = nil
	}
	pattern := "(" + strings.Join(patterns, "|") + ")$"
	var filter []string
	switch runner {
	case runlog.Go:
		if filter = []string{"-run", "^" + pattern}; files == nil {
			files = []string{"./..."}
		}
	case runlog.Pytest:
		filter = []string{"-k", strings.Join(names, " or ")}
	case runlog.Unittest:
		for _, name := range names {
			filter = append(filter, "-k", "*."+name)
		}
		files = nil
	case runlog.Jest, runlog.Vitest:
		filter = []string{"-t", pattern}
	case runlog.Node:
		filter = []string{"--test-name-pattern", pattern}
	case runlog.Cargo:
		var targets []string
		for _, file := range files {
			if path.Base(path.Dir(file)) == "tests" {
				targets = append(targets, "--test", strings.TrimSuffix(path.Base(file), ".rs"))
			}
		}
		if everyName {
			return slices.Concat(targets, []string{"--"}, names)
		}
		return targets
	}
	if !everyName {
		return files
	}
	return append(filter, files...)
}

// local keeps a path from reading as an option.
func local(file string) string {
	if file == "." {
		return file
	}
	return "./" + file
}

func quote(args []string) []string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		var err error
		if quoted[i], err = syntax.Quote(arg, syntax.LangPOSIX); err != nil {
			quoted[i] = "''" // control characters; no test is called that
		}
	}
	return quoted
}
