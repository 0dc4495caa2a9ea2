package rule

import (
	"path"
	"slices"
	"strings"

	"sentinel/hookgate/shell"
	"sentinel/hookgate/shell/getopt"
)

// A call is a command or an entry: both are read in the same way.
type call struct {
	// action is git's subcommand, or any other program's name.
	action string
	git    bool
	// settings holds what git is given with -c.
	settings []getopt.Option
	args     []string
	// folders holds the absolute ones that git is given with -C.
	folders []string
	// openEnded is set for an entry with no trailing space, whose last option
	// also covers the options whose names extend it.
	openEnded bool
}

func identify(words []string) call {
	if git, ok := shell.ParseGit(words); ok {
		c := call{action: git.Subcommand, git: true, settings: git.Settings(), args: git.Args}
		for _, o := range git.Options {
			if o.Name == "C" && path.IsAbs(o.Value) {
				c.folders = append(c.folders, o.Value)
			}
		}
		return c
	}
	return call{action: shell.Program(words[0]), args: words[1:]}
}

// covers reports whether the entry e covers c, a call of the same program.
func (e call) covers(c call, dirs []string) answer {
	if e.git && e.action == "" {
		return yes
	}
	if e.action != c.action {
		if e.git && strings.Contains(c.action, shell.Unknown) {
			return sameWord(c.action, e.action)
		}
		return no
	}
	if options := optionsOf(e); options != "" {
		return e.coversParsed(interpret(e, options), interpret(c, options), append(c.folders, dirs...))
	}
	return e.coversPlain(c.args, dirs)
}

// coversParsed compares calls of a program whose options are known.
func (e call) coversParsed(want, got meaning, dirs []string) answer {
	// An entry that spells out a harmless form means to cover it.
	if got.harmless && (!want.harmless || len(e.args) == 0) || got.Has("help", "h") {
		return no
	}
	result := yes
	if want.verb != "" && len(e.args) > 0 {
		result = sameWord(got.verb, want.verb)
	}
	for _, option := range want.Options {
		result = min(result, e.hasOption(got.Options, option))
	}
	for _, operand := range want.Operands {
		result = min(result, when(hasOperand(got.Operands, operand, dirs)))
	}
	if want.Separated && len(want.Operands) == 0 {
		result = min(result, when(got.Separated))
	}
	return result
}

func (e call) hasOption(options []getopt.Option, want getopt.Option) answer {
	extensible := e.openEnded && e.args[len(e.args)-1] == "--"+want.Name
	result := no
	for _, o := range options {
		switch {
		case want.Value != "" && o.Value != want.Value:
		case extensible && strings.HasPrefix(o.Name, want.Name+"-") && o.Name != "force-if-includes": // It forces nothing.
			return yes
		default:
			result = max(result, sameWord(o.Name, want.Name))
		}
	}
	return result
}

func hasOperand(operands []string, want string, dirs []string) bool {
	if rest, ok := strings.CutPrefix(want, "$HOME"); ok {
		want = "~" + rest // As the analysis spells it.
	}
	if want = path.Clean(want); want == "." {
		return coversFolder(operands, dirs)
	}
	return slices.ContainsFunc(operands, func(operand string) bool { return path.Clean(operand) == want })
}
