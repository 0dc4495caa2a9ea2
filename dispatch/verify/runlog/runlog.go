// Package runlog reads what test runners print: which tests ran, which failed,
// and what did not compile or load. It goes by the output alone, so a runner is
// read the same behind npm or make. It runs nothing and knows nothing of grades.
package runlog

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sentinel/dispatch/verify/lazy"
)

// Runner names a program whose output can be read.
type Runner string

const (
	Go       Runner = "go test"
	Pytest   Runner = "pytest"
	Unittest Runner = "unittest"
	Jest     Runner = "jest"
	Vitest   Runner = "vitest"
	Node     Runner = "node --test"
	Cargo    Runner = "cargo test"
)

// Runs reports whether file is in the runner's language.
func (r Runner) Runs(file string) bool {
	switch path.Ext(file) {
	case ".go":
		return r == Go
	case ".py":
		return r == Pytest || r == Unittest
	case ".rs":
		return r == Cargo
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return r == Jest || r == Vitest || r == Node
	}
	return false
}

// Test identifies a test from one run to the next.
type Test struct {
	Runner Runner
	// Suite is the package or file, where the runner prints it for every outcome.
	Suite string
	Name  string
}

// Declared returns the parts of the name that the test's source may spell out,
// without its group or parameters.
func (t Test) Declared() []string {
	name, separator := t.Name, "::"
	switch t.Runner {
	case Go:
		return strings.Split(name, "/")
	case Node:
		return []string{name}
	case Pytest:
		name, _, _ = strings.Cut(name, "[")
	case Jest, Vitest:
		separator = " > "
	}
	parts := strings.Split(name, separator)
	return parts[len(parts)-1:]
}

// Failure is a test that ran and failed.
type Failure struct {
	Test
	// File holds the test, if the runner says so. It is relative to the folder
	// that the runner started in.
	File   string
	Absent Absence
}

// Log is what one command's output says.
type Log struct {
	// Runners is empty when the output could not be read.
	Runners []Runner
	Failed  []Failure
	// Broken names the packages, files or fixtures that did not compile or load.
	Broken []string
	// Passed and Skipped hold the tests that the runner names. Passes and Skips
	// also count those that it does not.
	Passed, Skipped map[Test]bool
	Passes, Skips   int
	// Empty is set when a runner said that it found no tests.
	Empty bool
	// Stopped is set when a failure kept later tests from running.
	Stopped bool

	lines  []string
	failed map[Test]bool
	lists  map[Runner]bool
}

var colour = lazy.Regexp("\x1b\\[[0-9;?]*[A-Za-z]")

// Read reads the output of a command that ran in the folder root.
func Read(output, root string) *Log {
	if strings.Contains(output, "\x1b") {
		output = colour().ReplaceAllString(output, "")
	}
	output = strings.NewReplacer("\r\n", "\n", "file://"+root+"/", "", root+"/", "").Replace(output)
	l := &Log{
		lines:  unwrapGoJSON(strings.Split(output, "\n")),
		Passed: map[Test]bool{}, Skipped: map[Test]bool{}, failed: map[Test]bool{}, lists: map[Runner]bool{},
	}
	for _, read := range [...]func(*Log){readGo, readPytest, readUnittest, readJest, readVitest, readNode, readCargo} {
		read(l)
	}
	return l
}

// Env returns the variables that make runners name the tests that pass, and go
// on past a file that does not load, laid over those already in env. With
// uncached set, go test does not reuse an earlier pass.
func Env(env []string, uncached bool) []string {
	extend := func(name, flags string) string {
		for _, entry := range slices.Backward(env) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return name + "=" + value + " " + flags
			}
		}
		return name + "=" + flags
	}
	goFlags := "-test.v"
	if uncached {
		goFlags += " -count=1"
	}
	return []string{
		extend("GOFLAGS", goFlags),
		extend("PYTEST_ADDOPTS", "-rfEp --continue-on-collection-errors"),
		"CI=true", // no watch mode, and no snapshot is written to make a test pass
		"NO_COLOR=1",
	}
}

// Fails reports whether t ran and failed.
func (l *Log) Fails(t Test) bool { return l.failed[t] }

// Clears reports whether t, which failed in before, ran and passed here. Where
// the runner names no passes, it must have reached its end with no more skips.
func (l *Log) Clears(t Test, before *Log) bool {
	switch {
	case l.failed[t] || l.Skipped[t]:
		return false
	case l.lists[t.Runner]:
		return l.Passed[t]
	}
	return slices.Contains(l.Runners, t.Runner) && !slices.Contains(l.Broken, t.Suite) &&
		l.Skips <= before.Skips && (l.Passes > 0 || t.Runner == Go)
}

// Text is the output without the lines that Env asked for.
func (l *Log) Text() string {
	var b strings.Builder
	for _, line := range l.lines {
		if !hasPrefix(strings.TrimLeft(line, " "), "=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "--- PASS: ", "PASSED ") {
			b.WriteString(line)
			b.WriteByte('\n')
		}
	}
	return strings.Trim(b.String(), "\n")
}

// Explains reports whether a runner named something that went wrong.
func (l *Log) Explains() bool { return len(l.Failed)+len(l.Broken) > 0 }

func (l *Log) saw(r Runner) {
	if !slices.Contains(l.Runners, r) {
		l.Runners = append(l.Runners, r)
	}
}

func (l *Log) pass(t Test) { l.Passed[t], l.lists[t.Runner] = true, true }

func (l *Log) fail(t Test, file string, detail []string) {
	l.failed[t] = true
	l.Failed = append(l.Failed, Failure{Test: t, File: file, Absent: findAbsence(detail, nil)})
}

var tally = lazy.Regexp(`(\d+) (passed|skipped|xfailed|todo|ignored)\b`)

// count adds up a summary such as "2 failed, 1 skipped, 5 passed".
func (l *Log) count(summary string) {
	for _, m := range tally().FindAllStringSubmatch(summary, -1) {
		if m[2] == "passed" {
			l.Passes += number(m[1])
		} else {
			l.Skips += number(m[1])
		}
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func hasPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

// until returns the lines before the first that ends the block.
func until(lines []string, ends func(string) bool) []string {
	if i := slices.IndexFunc(lines, ends); i >= 0 {
		return lines[:i]
	}
	return lines
}
