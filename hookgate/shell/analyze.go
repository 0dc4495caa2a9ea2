// Package shell works out which commands a command line could run. It follows
// the line as bash would, taking every branch, and tracks the text that the
// line itself spells out. It runs nothing, reads neither files nor the
// environment, and knows nothing of policies.
package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxDepth is how deeply compound commands, substitutions, function calls,
// wrappers and nested shells may sit inside one another.
const MaxDepth = 64

// The work allowed for a line is linear in its length, so that a short line
// cannot expand into a long wait.
const (
	baseSteps, stepsPerByte = 500_000, 4
	baseBytes, bytesPerByte = 16 << 20, 32
)

// precision is how closely values are followed.
type precision struct {
	// possibilities is how many a variable keeps where branches meet.
	possibilities int
	// rounds is how often a loop of unknown length is followed, so that what one
	// round assigns is seen by the next.
	rounds int
}

var errTooMuch = errors.New("the command expands to too much to check; split it into simpler commands")

// analysis is the state of one walk over a line.
type analysis struct {
	script Script
	// recorded holds a key for each command and write in script.
	recorded map[string]bool
	err      error

	depth, steps, bytes int

	variables
	functions []*function
	// traps holds the handlers that are due when the current shell ends.
	traps []string
	// jumps counts the break, continue and return commands passed so far.
	jumps int
	// aliasing holds the shell aliases being expanded.
	aliasing []string

	// in is nil when nothing feeds standard input, and out when nothing reads
	// standard output.
	in, out *stream
	// files holds what the line has written, by path.
	files map[string]*stream
	// paths holds the last of those paths for each base name.
	paths map[string]string
	// moved is set once the line has changed its folder.
	moved bool
	// temporaries counts the calls of mktemp.
	temporaries int

	parser    *syntax.Parser
	dialect   syntax.LangVariant
	delegated bool
}

// Analyze returns every command that line could run. An error means that the
// line cannot be judged; its text says why and what to do.
func Analyze(line string) (Script, error) {
	a := &analysis{recorded: map[string]bool{}}
	a.walk(line, precision{possibilities: 32, rounds: 4})
	if errors.Is(a.err, errTooMuch) {
		// Lists that loops build up under conditions have endless possibilities.
		// A coarser walk gets past them, and adds to what this one has found.
		a.walk(line, precision{possibilities: 4, rounds: 2})
	}
	return a.script, a.err
}

// walk follows line from the start, keeping only what has been recorded.
func (a *analysis) walk(line string, p precision) {
	*a = analysis{
		script:    a.script,
		recorded:  a.recorded,
		steps:     baseSteps + stepsPerByte*len(line),
		bytes:     baseBytes + bytesPerByte*len(line),
		variables: variables{precision: p, values: map[string]variable{}, exported: map[string]bool{}},
		files:     map[string]*stream{},
		paths:     map[string]string{},
		parser:    syntax.NewParser(),
		dialect:   syntax.LangBash,
	}
	a.subshell(func() { a.source(line) })
}

func (a *analysis) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// spend charges for work, and reports whether the walk may go on.
func (a *analysis) spend(steps, bytes int) bool {
	a.steps -= steps
	a.bytes -= bytes
	if a.err == nil && (a.steps < 0 || a.bytes < 0) {
		a.err = errTooMuch
	}
	return a.err == nil
}

// nested runs walk one level down.
func (a *analysis) nested(walk func()) {
	if a.depth >= MaxDepth {
		a.failDepth()
	}
	if a.spend(1, 0) {
		a.depth++
		walk()
		a.depth--
	}
}

func (a *analysis) failDepth() {
	a.fail(fmt.Errorf("the command nests more than %d levels deep; split it into simpler commands", MaxDepth))
}

// record adds a command to the script, unless it is there already.
func (a *analysis) record(c Command) {
	c.Args, c.Delegated, c.Piped = mapped(c.Args, unscrambled), a.delegated, a.in != nil
	kind := byte('@')
	for i, set := range [...]bool{c.Wrapper, c.Delegated, c.Interactive, c.Piped} {
		if set {
			kind |= 1 << i
		}
	}
	if a.spend(len(c.Args), size(c.Args)) && a.first(string(kind)+c.Variable+"\x00"+strings.Join(c.Args, "\x00")) {
		a.script.Commands = append(a.script.Commands, c)
	}
}

func (a *analysis) first(key string) bool {
	seen := a.recorded[key]
	a.recorded[key] = true
	return !seen
}

func size(words []string) (n int) {
	for _, word := range words {
		n += len(word) + 1
	}
	return n
}
