package hookgate

import (
	"os"
	"slices"
	"strings"

	"sentinel/hookgate/shell"
)

// line is a command line with the gate's own commands set apart.
type line struct {
	shell.Script
	// own holds the arguments of each of the gate's commands, from its name on.
	own [][]string
}

func analyze(command string) (line, error) {
	script, err := shell.Analyze(command)
	l := line{Script: shell.Script{Writes: script.Writes}}
	for _, c := range script.Commands {
		if args, ok := ownCommand(c.Args); ok {
			l.own = append(l.own, args)
		} else {
			l.Commands = append(l.Commands, c)
		}
	}
	return l, err
}

func (l line) onlyOwn() bool { return len(l.own) > 0 && len(l.Commands) == 0 && len(l.Writes) == 0 }

func (l line) spelled() []string {
	spelled := make([]string, len(l.Commands))
	for i, c := range l.Commands {
		spelled[i] = c.String()
	}
	return spelled
}

// ownCommand recognises the commands through which an agent satisfies the
// gate. Sync is not among them, since it can take the gate away.
func ownCommand(args []string) ([]string, bool) {
	args = gateArgs(args)
	return args, len(args) > 0 && slices.Contains([]string{"work", "note", "log", "validate", "explain", "help", "--help", "-h"}, args[0])
}

func removesGate(c shell.Command) bool {
	args := gateArgs(c.Args)
	return len(args) > 1 && args[0] == "sync" && strings.HasPrefix(strings.TrimLeft(args[1], "-"), "remove")
}

// gateArgs returns the words from the command's name on, if args runs the gate.
func gateArgs(args []string) []string {
	if len(args) > 1 && args[1] == program && (shell.Program(args[0]) == "sentinel" || isSelf(args[0])) {
		args = args[1:]
	}
	if shell.Program(args[0]) != program {
		return nil
	}
	args = args[1:]
	for len(args) > 2 && (args[0] == "--policy" || args[0] == "--channel") {
		args = args[2:]
	}
	return args
}

func isSelf(path string) bool {
	self, err := os.Executable()
	return err == nil && path == self
}

// kindOf returns the value of a --kind flag.
func kindOf(args []string) string {
	for i, arg := range args {
		switch name, kind, attached := strings.Cut(arg, "="); {
		case name != "--kind" && name != "-kind":
		case attached:
			return strings.ToLower(kind)
		case i+1 < len(args):
			return strings.ToLower(args[i+1])
		}
	}
	return ""
}
