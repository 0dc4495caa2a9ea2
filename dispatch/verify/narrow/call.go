package narrow

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/dispatch/verify/runlog"
)

// echoLines is how far into the output an echoed command is looked for.
const echoLines = 20

// call is the command that starts a runner, in words as they were written.
type call struct{ program, arguments []string }

// options returns the arguments without their choice of tests.
func (c call) options(runner runlog.Runner) []string {
	var kept []string
	previous := ""
	for _, word := range c.arguments {
		if word == "--" {
			break
		}
		if runner == runlog.Unittest || !isTarget(previous, word) {
			kept = append(kept, word)
		}
		previous = word
	}
	return kept
}

func findCall(runner runlog.Runner, command string, log *runlog.Log) (call, bool) {
	if c, ok := callIn(runner, command); ok {
		return c, true
	}
	lines := strings.SplitN(log.Text(), "\n", echoLines+1)
	for _, line := range lines[:min(len(lines), echoLines)] {
		line, fromNpm := strings.CutPrefix(line, "> ")
		if c, ok := callIn(runner, line); ok {
			if fromNpm && (c.program[0] == "jest" || c.program[0] == "vitest") {
				c.program[0] = "node_modules/.bin/" + c.program[0]
			}
			return c, true
		}
	}
	return call{}, false
}

// callIn takes only a line that is one plain call, since the rest of a longer
// line may be what makes it work.
func callIn(runner runlog.Runner, line string) (call, bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return call{}, false
	}
	expr, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return call{}, false
	}
	source := func(n syntax.Node) string { return line[n.Pos().Offset():n.End().Offset()] }
	var words []string
	for _, assign := range expr.Assigns {
		words = append(words, source(assign))
	}
	for _, arg := range expr.Args {
		words = append(words, source(arg))
	}
	start := startOfArguments(runner, words)
	if start < 0 {
		return call{}, false
	}
	return call{words[:start], words[start:]}, true
}

func startOfArguments(runner runlog.Runner, words []string) int {
	program, verb, _ := strings.Cut(string(runner), " ")
	i := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == program })
	if i < 0 || verb != "" && !slices.Contains(words[i:], verb) {
		return -1
	}
	if verb == "" {
		return i + 1
	}
	return i + slices.Index(words[i:], verb) + 1
}

// isTarget reports whether word names tests to run, not an option or its value.
func isTarget(previous, word string) bool {
	switch previous {
	case "-c", "-C", "-p", "-o", "-r", "-W", "--config", "--rootdir", "--rootDir", "--root", "--dir", "--ignore", "--deselect", "--cov", "--junitxml",
		"--require", "--import", "--loader", "--manifest-path", "-coverpkg", "-coverprofile", "-modfile", "-timeout", "-tags":
		return false
	}
	return !strings.HasPrefix(word, "-") && (strings.ContainsAny(word, "./*") || word == "test" || word == "tests" || word == "src")
}
