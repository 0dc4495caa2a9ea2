package hookgate

import (
	"fmt"
	"path/filepath"
	"slices"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/rule"
	"sentinel/hookgate/shell"
	"sentinel/hookgate/shell/getopt"
)

// answerBroken refuses all work until the rules can be read again, but leaves
// a person the means to ask for the repair and to make it.
func (g *gate) answerBroken(c dialect.Call) dialect.Reply {
	cause := fmt.Sprintf("its rules cannot be read:\n%v\n", g.broken)
	advice := "Until they are repaired, only that file can be read (also with cat) and edited."
	if g.role != person {
		advice = "Only a person can repair them; stop and report this."
	}
	switch {
	case c.Event == dialect.BeforeTool && g.role == person && g.repairs(c):
	case c.Event == dialect.BeforeTool, c.Event == dialect.SessionStart && g.role == dispatched:
		return dialect.Reply{Denial: "hookgate refused this because " + cause + advice}
	case c.Event == dialect.SessionStart, c.Event == dialect.BeforeAgent:
		warning := []string{"hookgate refuses tool calls because " + cause + advice}
		return dialect.Reply{Context: warning, Notices: warning}
	}
	return dialect.Reply{}
}

// repairs reports whether c only touches the broken files, or asks the gate about them.
func (g *gate) repairs(c dialect.Call) bool {
	for _, u := range c.Uses {
		if u.Shell {
			return g.inspects(u)
		}
		if u.Path == "" || !isOneOf(u.Path, g.culprits) {
			return false
		}
	}
	return true
}

// inspects reports whether a shell call only shows the broken files or runs the
// gate's own commands. Codex has no other way to read a file.
func (g *gate) inspects(u dialect.Use) bool {
	line, err := analyze(u.Command)
	commands := len(line.Commands)
	line.Commands = slices.DeleteFunc(line.Commands, func(c shell.Command) bool {
		files := getopt.Spec("").Parse(c.Args[1:]).Operands
		if (c.Args[0] != "cat" && c.Args[0] != "nl") || len(files) != 1 {
			return false
		}
		if !filepath.IsAbs(files[0]) {
			return isOneOf(filepath.Join(u.Dir, files[0]), g.culprits)
		}
		return isOneOf(files[0], g.culprits)
	})
	return err == nil && (len(line.own) > 0 || len(line.Commands) < commands) && rule.Allowed(nil, line.Script)
}
