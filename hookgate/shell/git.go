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
	if rest := parsed.Operands; len(rest) > 1 && opaque(rest[0]) {
		for len(rest) > 0 && opaque(rest[0]) {
			rest = rest[1:]
		}
		after := gitOptions.Leading(rest)
		if len(after.Operands) > 0 && unmistakable(after.Operands[0]) {
			git.Options = slices.Concat(git.Options, []getopt.Option{{Name: Unknown}}, after.Options)
			parsed.Operands = after.Operands
		}
	}
	if parsed.Has("help", "version") {
		git.Subcommand = "help"
	} else if len(parsed.Operands) > 0 {
		git.Subcommand, git.Args = parsed.Operands[0], parsed.Operands[1:]
	}
	return git, true
}

// unmistakable reports whether word is a subcommand, and no likely name for a
// branch, a remote or a file, nor a verb of git stash that changes anything.
func unmistakable(word string) bool {
	switch word {
	case "status", "log", "diff", "show", "blame", "grep", "describe", "ls-files", "ls-tree", "ls-remote",
		"rev-parse", "rev-list", "merge-base", "cat-file", "for-each-ref", "show-ref", "shortlog", "reflog",
		"fetch", "pull", "clone", "add", "commit", "checkout", "switch", "worktree", "submodule", "gc":
		return true
	}
	return false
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
