package shell

import (
	"slices"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// Git is a call of git, or of one of its dashed programs such as git-push.
type Git struct {
	// Options holds those that stand before the subcommand.
	Options []getopt.Option
	// Subcommand is empty if there is none, and "help" if only help is shown.
	Subcommand string
	// Args holds the words after the subcommand.
	Args []string
}

const gitOptions getopt.Spec = "C= c= git-dir= work-tree= namespace= super-prefix= config-env= attr-source= shallow-file= h|help v|version"

// ParseGit reads a command as a call of git, and reports whether it is one.
func ParseGit(args []string) (Git, bool) {
	name := Program(args[0])
	if subcommand, dashed := strings.CutPrefix(name, "git-"); dashed {
		return Git{Subcommand: subcommand, Args: args[1:]}, true
	}
	if name != "git" {
		return Git{}, false
	}
	parsed := gitOptions.Leading(args[1:])
	git := Git{Options: parsed.Options}
	// In "git $OPTIONS status" the subcommand is plain to see.
	if rest := parsed.Operands; len(rest) > 1 && rest[0] == Unknown && inspects(rest[1]) {
		git.Options, parsed.Operands = append(git.Options, getopt.Option{Name: Unknown}), rest[1:]
	}
	if parsed.Has("help", "version") {
		git.Subcommand = "help"
	} else if len(parsed.Operands) > 0 {
		git.Subcommand, git.Args = parsed.Operands[0], parsed.Operands[1:]
	}
	return git, true
}

// inspects reports whether word is a subcommand that only reads, and is no
// likely name for a branch or a remote.
func inspects(word string) bool {
	return slices.Contains([]string{"status", "log", "diff", "show", "blame", "grep", "describe", "ls-files", "rev-parse", "rev-list"}, word)
}

// Settings returns the settings given with -c, their names in lower case.
func (g Git) Settings() (settings []getopt.Option) {
	for _, o := range g.Options {
		if o.Name == "c" {
			name, text, valued := strings.Cut(o.Value, "=")
			if !valued {
				text = "true"
			}
			settings = append(settings, getopt.Option{Name: strings.ToLower(name), Value: text})
		}
	}
	return settings
}
