package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/hookgate/shell/getopt"
)

func isShell(name string) bool {
	switch language(name) {
	case "sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh", "yash", "fish", "csh", "tcsh":
		return true
	}
	return false
}

// shellOptions parses the options of a shell or of set. Unlike getopt's, they
// may start with a plus, and -o takes the next word even from inside a cluster.
func shellOptions(args []string) (parsed getopt.Args) {
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		word, values := args[0], 0
		args = args[1:]
		if word == "-" || word == "--" {
			parsed.Separated = true
			break
		}
		if name, long := strings.CutPrefix(word, "--"); long {
			parsed.Options = append(parsed.Options, getopt.Option{Name: name})
			if name == "rcfile" || name == "init-file" {
				values = 1
			}
		} else {
			for _, letter := range word[1:] {
				parsed.Options = append(parsed.Options, getopt.Option{Name: string(letter), Value: word[:1]})
			}
			values = strings.Count(word, "o") + strings.Count(word, "O")
		}
		args = args[min(values, len(args)):]
	}
	parsed.Operands = args
	return parsed
}

// shell follows the script of a nested shell, and reports whether args starts one.
func (a *analysis) shell(name string, args []string) bool {
	if !isShell(name) {
		return false
	}
	parsed := shellOptions(args[1:])
	operands := parsed.Operands
	checkOnly, _ := parsed.Value("n")
	switch {
	case checkOnly == "-" && !parsed.Has("i") || parsed.Has("version", "help"):
		a.record(Command{Args: args})
	case parsed.Has("c", "command") && len(operands) > 0:
		a.record(Command{Args: args, Wrapper: true})
		a.child(name, operands[1:], func() { a.source(operands[0]) })
	case len(operands) == 0 || parsed.Has("s"):
		a.record(Command{Args: args, Wrapper: a.in != nil, Interactive: a.in == nil})
		if a.in != nil {
			a.child(name, slices.Concat(args[:1], operands), func() { a.follow(a.in) })
		}
	case a.file(operands[0]) != nil:
		a.record(Command{Args: args, Wrapper: true})
		a.child(name, operands, func() { a.follow(a.file(operands[0])) })
	default:
		a.record(Command{Args: args})
		a.delegate(func() { a.record(Command{Args: operands}) })
		a.write(a.out, Unknown+"\n")
	}
	return true
}

// child runs walk in a new shell process, whose arguments start with $0.
func (a *analysis) child(shell string, args []string, walk func()) {
	dialect, locals := a.dialect, a.locals
	a.dialect, a.locals = syntax.LangBash, nil
	if shell == "zsh" {
		a.dialect = syntax.LangZsh
	}
	a.process++
	a.subshell(func() {
		if len(args) > 0 {
			a.set("0", scalar(args[0]))
			args = args[1:]
		}
		a.set("@", value{args})
		a.set("IFS", scalar(blanks))
		walk()
	})
	a.process--
	a.dialect, a.locals = dialect, locals
}

// system follows text that a program hands to sh -c, with args after it.
func (a *analysis) system(text string, args ...string) {
	if len(args) > 0 {
		text += ` "$@"`
	}
	a.child("sh", slices.Concat([]string{"sh"}, args), func() { a.source(text) })
}

// follow runs a stream as a script. One read from standard input uses it up.
func (a *analysis) follow(script *stream) {
	in := a.in
	if script == in {
		in = &stream{}
	}
	a.feeding(in, func() { a.source(script.texts()...) })
}

// writtenScript follows a shell script that the line writes and then runs by its
// path, and reports whether args is one.
func (a *analysis) writtenScript(args []string) bool {
	if !strings.Contains(args[0], "/") || a.file(args[0]) == nil {
		return false
	}
	script, shell := a.file(args[0]), "sh"
	if line, ok := strings.CutPrefix(script.text(), "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		words := mapped(strings.Fields(line), Program)
		i := slices.IndexFunc(words, isShell)
		if i < 0 {
			return false
		}
		shell = words[i]
	}
	a.record(Command{Args: args})
	a.child(shell, args, func() { a.follow(script) })
	return true
}

// language returns a shell's or an interpreter's name without its version.
func language(name string) string { return strings.TrimRight(name, "0123456789.") }

// prompts reports whether an interpreter would wait for a program to be typed.
func prompts(name string, args []string) bool {
	switch language(name) {
	case "python", "ipython", "node", "deno", "irb", "ruby", "perl", "php", "lua", "pwsh":
		return !slices.ContainsFunc(args, func(word string) bool {
			return !slices.Contains([]string{"-", "-i", "-q", "-u", "-a", "--interactive"}, word)
		})
	}
	return false
}
