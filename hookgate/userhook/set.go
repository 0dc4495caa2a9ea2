// Package userhook holds and applies the rules that users write themselves:
// patterns that deny a call, and commands that run for one. It does not know
// the files that they are written in.
package userhook

import (
	"fmt"
	"strconv"
	"time"

	"sentinel/hookgate/dialect"
)

// DefaultTimeout limits a hook that sets no timeout.
const DefaultTimeout = time.Minute

// Set is all of the users' rules for one project.
type Set struct {
	Denials []Denial `json:"denials,omitempty"`
	Groups  []Group  `json:"groups,omitempty"`
}

// Denial refuses the calls whose text matches a pattern.
type Denial struct {
	Selector Selector `json:"on"`
	// Pattern is a substring, or with Regex a case-insensitive expression.
	Pattern string `json:"pattern"`
	Regex   bool   `json:"regex,omitempty"`
	Message string `json:"message,omitempty"`
	Source  Source `json:"source"`
}

// Group is hooks that run together, at once or in order.
type Group struct {
	Selector   Selector `json:"on"`
	Sequential bool     `json:"sequential,omitempty"`
	// Announce tells the person each time that the hooks run.
	Announce bool   `json:"announce,omitempty"`
	Hooks    []Hook `json:"hooks"`
}

// Hook is a shell command that gets a payload on its standard input.
type Hook struct {
	Name        string        `json:"name,omitempty"`
	Description string        `json:"description,omitempty"`
	Command     string        `json:"command"`
	Timeout     time.Duration `json:"timeout"`
	// Env holds NAME=value pairs.
	Env    []string `json:"env,omitempty"`
	Source Source   `json:"source"`
	// Misspelt is set if the agent whose file holds the hook does not see it.
	Misspelt bool `json:"-"`
}

// ID returns the hook's name, or else its command.
func (h Hook) ID() string {
	if h.Name != "" {
		return h.Name
	}
	return h.Command
}

// title announces the hook. One with no name may be a whole script.
func (h Hook) title() string {
	if h.Description == "" {
		return fmt.Sprintf("%.80s", h.ID())
	}
	return fmt.Sprintf("%.80s (%.120s)", h.ID(), h.Description)
}

// Longest returns how long the hooks of any one event can take for one file.
func (s Set) Longest() time.Duration {
	var longest time.Duration
	totals := map[dialect.Event]time.Duration{}
	for _, g := range s.Groups {
		for _, h := range g.Hooks {
			totals[g.Selector.Event] += h.Timeout
			longest = max(longest, totals[g.Selector.Event])
		}
	}
	return longest
}

// Source is where something was written, as FILE:LINE.
type Source string

// At returns the source for a line of a file.
func At(file string, line int) Source { return Source(file + ":" + strconv.Itoa(line)) }

// Problem is a fault in a rule file.
type Problem struct {
	// Path is the file's absolute path.
	Path   string
	Source Source
	Text   string
	// Fatal is set when a rule would be lost by going on.
	Fatal bool
}

func (p Problem) Error() string { return string(p.Source) + ": " + p.Text }
