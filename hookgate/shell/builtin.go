package shell

import (
	"strconv"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// builtin follows the builtins that run commands or change the shell's state,
// and reports whether args is one.
func (a *analysis) builtin(args []string) bool {
	rest := args[1:]
	switch args[0] {
	case "eval":
		a.record(Command{Args: args, Wrapper: true})
		a.source(strings.Join(withoutSeparator(rest), " "))
		return true
	case "source", ".":
		a.dot(args)
		return true
	case "trap":
		a.trap(args)
		return true
	case "export", "declare", "typeset", "local", "readonly":
		a.declare(args)
	case "read":
		a.read(rest)
	case "mapfile", "readarray":
		a.mapfile(rest)
	case "getopts":
		if len(rest) > 1 {
			a.set(rest[1], scalar(Unknown))
		}
	case "set":
		a.setArguments(rest)
	case "shift":
		a.shift(rest)
	case "unset":
		a.unset(rest)
	case "alias":
		for _, word := range rest {
			if name, text, ok := strings.Cut(word, "="); ok {
				a.set(aliasKey(name), scalar(text))
			}
		}
	case "hash":
		a.hash(rest)
	case "break", "continue", "return":
		a.jumps++
	case "--":
		// The parser leaves this behind from "time -- command".
		a.execute(rest)
		return true
	case "cd", "pushd", "popd":
		a.moved = true
	case ":", "true", "false", "test", "[", "exit", "shopt", "wait":
		// These print nothing.
	default:
		return false
	}
	a.record(Command{Args: args})
	return true
}

func withoutSeparator(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

func (a *analysis) dot(args []string) {
	operands := withoutSeparator(args[1:])
	var script *stream
	if len(operands) > 0 {
		script = a.file(operands[0])
	}
	a.record(Command{Args: args, Wrapper: script != nil})
	if script == nil {
		return
	}
	a.scoped(map[string]bool{"@": len(operands) > 1}, func() {
		if len(operands) > 1 {
			a.set("@", value{operands[1:]})
		}
		a.follow(script)
	})
}

// trap follows a handler both now and when the shell ends, since its variables
// and functions may be set at either time.
func (a *analysis) trap(args []string) {
	a.record(Command{Args: args, Wrapper: true})
	if operands := withoutSeparator(args[1:]); len(operands) > 1 && !strings.HasPrefix(operands[0], "-") {
		a.subshell(func() { a.source(operands[0]) })
		a.traps = append(a.traps, operands[0])
	}
}

// hash follows "hash -p PROGRAM NAME", which works much as an alias does.
func (a *analysis) hash(args []string) {
	parsed := getopt.Spec("p=").Leading(args)
	if program, ok := parsed.Value("p"); ok {
		for _, name := range parsed.Operands {
			a.set(aliasKey(name), scalar(quoteAll([]string{program})))
		}
	}
}

func (a *analysis) setArguments(args []string) {
	if parsed := shellOptions(args); parsed.Separated || len(parsed.Operands) > 0 {
		a.set("@", value{parsed.Operands})
	}
}

func (a *analysis) shift(args []string) {
	count, err := 1, error(nil)
	if len(args) > 0 {
		count, err = strconv.Atoi(args[0])
	}
	var shifted value
	for _, list := range a.lookup("@") {
		switch {
		case err != nil || count < 0:
			for i := 0; i <= len(list) && i < a.possibilities; i++ {
				shifted = append(shifted, list[i:])
			}
		case count > len(list) || len(list) == 1 && opaque(list[0]):
			shifted = append(shifted, list)
		default:
			shifted = append(shifted, list[count:])
		}
	}
	a.set("@", a.widen(shifted))
}

func (a *analysis) unset(args []string) {
	parsed := getopt.Spec("").Leading(args)
	for _, name := range parsed.Operands {
		if !parsed.Has("v") {
			a.set(functionKey(name), value{nil})
		}
		if !parsed.Has("f") {
			a.set(name, value{nil})
		}
	}
}
