package rule

import (
	"path"
	"slices"
	"strings"

	"sentinel/hookgate/shell"
	"sentinel/hookgate/shell/getopt"
)

// Allowed reports whether the prefixes cover everything that s does.
func Allowed(prefixes []string, s shell.Script) bool {
	if len(s.Writes) > 0 {
		return false
	}
	split := make([][]string, len(prefixes))
	for i, prefix := range prefixes {
		split[i] = strings.Fields(prefix)
	}
	for _, c := range s.Commands {
		args := plainSpelling(c.Args)
		covered := func(prefix []string) bool { return startsWith(c.Args, prefix) || startsWith(args, prefix) }
		wraps := c.Wrapper && !strings.Contains(args[0], "/")
		if !c.Delegated && !wraps && !glue(args, c.Piped) && !slices.ContainsFunc(split, covered) {
			return false
		}
	}
	return true
}

// OnlyReads reports whether s does nothing but look at files and their history.
func OnlyReads(s shell.Script) bool {
	// A filter is as harmless on a file as on a pipe.
	s.Commands = slices.Clone(s.Commands)
	for i := range s.Commands {
		s.Commands[i].Piped = true
	}
	return Allowed([]string{
		"git status", "git diff", "git log", "git show", "git blame", "git grep", "git ls-files", "git ls-tree",
		"git rev-parse", "git rev-list", "git merge-base", "git cat-file", "ls", "diff", "file", "stat",
	}, s)
}

func startsWith(args, prefix []string) bool {
	return len(prefix) > 0 && len(prefix) <= len(args) && slices.Equal(prefix, args[:len(prefix)])
}

// plainSpelling drops a system folder from the program, and from git the options
// that change nothing of what it may do. A program elsewhere, such as ./ls, is
// not the one that a prefix names.
func plainSpelling(args []string) []string {
	switch dir, name := path.Split(args[0]); dir {
	case "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/":
		args = slices.Concat([]string{name}, args[1:])
	}
	if args[0] != "git" {
		return args
	}
	git, _ := shell.ParseGit(args)
	for _, o := range git.Options {
		if o.Name == "config-env" || o.Name == "exec-path" || o.Name == shell.Unknown {
			return args
		}
	}
	for _, s := range git.Settings() {
		// The pager is in the script as a command of its own.
		if !strings.HasPrefix(s.Name, "color.") && s.Name != "core.quotepath" && s.Name != "core.pager" {
			return args
		}
	}
	return slices.Concat([]string{"git", git.Subcommand}, git.Args)
}

// glue reports whether a command only steers the shell or trims piped output.
func glue(args []string, piped bool) bool {
	switch args[0] {
	case "cd", "pushd", "popd", "pwd", ":", "true", "false", "test", "[", "echo", "printf", "sleep", "wait",
		"set", "shopt", "shift", "export", "local", "declare", "readonly", "unset", "read", "mapfile",
		"break", "continue", "return", "exit", "which", "type", "basename", "dirname":
		return true
	case "command":
		return getopt.Spec("").Leading(args[1:]).Has("v", "V")
	}
	return piped && filter(args[0], args[1:])
}

// filter reports whether a program, with these arguments, writes no file and
// runs nothing.
func filter(name string, args []string) bool {
	switch name {
	case "cat", "head", "tail", "wc", "grep", "egrep", "fgrep", "cut", "tr", "nl", "tac", "column", "jq", "more":
		return true
	case "less":
		return !getopt.Spec("o|O|log-file=").Parse(args).Has("log-file")
	case "rg":
		return !getopt.Spec("").Parse(args).Has("pre")
	case "sort":
		return !getopt.Spec("o|output= compress-program= k= t= S= T=").Parse(args).Has("output", "compress-program")
	case "uniq":
		return len(getopt.Spec("f= s= w=").Parse(args).Operands) < 2
	case "tee":
		return !slices.ContainsFunc(args, func(word string) bool { return word != "/dev/null" && word != "/dev/stderr" })
	case "sed":
		// Only a range of lines: other scripts can write files and run commands.
		return len(args) >= 2 && args[0] == "-n" && strings.Trim(args[1], "0123456789,$;p") == "" && !slices.ContainsFunc(args[2:], isOption)
	}
	return false
}
