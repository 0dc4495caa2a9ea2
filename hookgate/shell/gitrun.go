package shell

import (
	"slices"
	"strconv"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

func gitAliasKey(setting string) string { return "git " + strings.ToLower(setting) }

// git follows the commands that git itself would run.
func (a *analysis) git(g Git) {
	if g.Subcommand == "config" {
		a.saveGitAlias(g.Args)
	}
	a.gitFiles(g)
	output := Unknown
	if g.Subcommand == "rev-parse" && slices.Contains(g.Args, "--show-toplevel") {
		output = WorkDir
	} else if g.Subcommand == "rev-parse" && slices.Contains(g.Args, "--show-cdup") {
		output = "./"
	}
	a.write(a.out, output+"\n")
	a.subshell(func() {
		for _, setting := range a.gitSettings(g) {
			if namesHelper(setting.Name) {
				a.gitHelper(setting.Value)
			} else {
				a.setGitAlias(setting.Name, setting.Value)
			}
		}
		for _, name := range [...]string{"GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF", "EDITOR", "VISUAL", "PAGER"} {
			if text, ok := a.word(name); ok {
				a.set(name, value{nil}) // A git inside the helper must not start it again.
				a.gitHelper(text)
			}
		}
		a.gitAlias(g)
		a.gitCommands(g)
	})
}

// gitFiles follows the options that name a file: one to write, or one that
// holds pathspecs. A call with the latter is recorded again with them spelled out.
func (a *analysis) gitFiles(g Git) {
	if !slices.ContainsFunc(g.Args, func(word string) bool {
		return strings.HasPrefix(word, "--output") || strings.HasPrefix(word, "--pathspec-fr")
	}) {
		return
	}
	parsed := getopt.Spec("output= pathspec-from-file= pathspec-file-nul").Parse(g.Args)
	if name, ok := parsed.Value("output"); ok {
		a.write(a.opened(name, false), Unknown+"\n")
	}
	if name, ok := parsed.Value("pathspec-from-file"); ok && a.file(name) != nil {
		delimiter := "\n"
		if parsed.Has("pathspec-file-nul") {
			delimiter = "\x00"
		}
		a.record(Command{Args: slices.Concat([]string{"git", g.Subcommand}, g.Args, []string{"--"}, a.items(a.file(name), delimiter))})
	}
}

// gitSettings returns the settings from the environment and the command line.
func (a *analysis) gitSettings(g Git) []getopt.Option {
	var given Git
	add := func(setting string) { given.Options = append(given.Options, getopt.Option{Name: "c", Value: setting}) }
	for i := 0; a.spend(1, 0); i++ {
		name, ok := a.word("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			break
		}
		text, _ := a.word("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
		add(name + "=" + text)
	}
	if text, ok := a.word("GIT_CONFIG_PARAMETERS"); ok && a.spend(0, len(text)) {
		for _, setting := range words(text) {
			add(setting)
		}
	}
	for _, o := range g.Options {
		if name, variable, _ := strings.Cut(o.Value, "="); o.Name == "config-env" {
			add(name + "=" + only(slices.Concat(a.lookup(variable)...)))
		}
	}
	return append(given.Settings(), g.Settings()...)
}

// namesHelper reports whether a setting holds a command that git runs.
func namesHelper(setting string) bool {
	switch setting {
	case "core.editor", "sequence.editor", "core.pager", "core.sshcommand", "core.fsmonitor", "diff.external":
		return true
	}
	return strings.HasPrefix(setting, "pager.")
}

func (a *analysis) gitHelper(text string) {
	a.feeding(&stream{}, func() { a.system(text) })
}

func (a *analysis) saveGitAlias(args []string) {
	operands := getopt.Spec("f|file= type=").Leading(args).Operands
	if len(operands) > 0 && operands[0] == "set" {
		operands = getopt.Spec("f|file= type=").Leading(operands[1:]).Operands
	}
	if len(operands) > 1 {
		a.setGitAlias(operands[0], operands[1])
	}
}

func (a *analysis) setGitAlias(setting, text string) {
	if key := gitAliasKey(setting); strings.HasPrefix(key, "git alias.") {
		a.set(key, scalar(text))
	}
}

func (a *analysis) gitAlias(g Git) {
	key := gitAliasKey("alias." + g.Subcommand)
	v := a.values[key].value
	if v == nil || gitBuiltin(g.Subcommand) {
		return
	}
	a.set(key, value{nil}) // git refuses an alias that leads back to itself.
	for _, text := range slices.Concat(v...) {
		if source, ok := strings.CutPrefix(text, "!"); ok {
			a.system(source, g.Args...)
		} else if text != inherited {
			a.execute(slices.Concat([]string{"git"}, words(text), g.Args))
		}
	}
}

// gitBuiltin reports whether git would ignore an alias of this name. Missing one
// only means that the alias is judged too.
func gitBuiltin(name string) bool {
	return strings.Contains(" add am apply blame branch checkout cherry-pick clean clone commit config diff fetch grep init log merge mv pull push rebase remote reset restore revert rm show stash status switch tag ", " "+name+" ")
}

// gitCommands follows the commands given to subcommands such as rebase --exec.
func (a *analysis) gitCommands(g Git) {
	var withSource getopt.Spec
	switch g.Subcommand {
	case "submodule":
		if i := slices.Index(g.Args, "foreach"); i >= 0 {
			if command := getopt.Spec("").Leading(g.Args[i+1:]).Operands; len(command) > 0 {
				a.system(command[0], command[1:]...)
			}
		}
	case "bisect":
		if len(g.Args) > 0 && g.Args[0] == "run" {
			a.execute(g.Args[1:])
		}
	case "for-each-repo":
		a.execute(slices.Concat([]string{"git"}, getopt.Spec("config=").Leading(g.Args).Operands))
	case "rebase":
		withSource = "x|exec|command= X= s= C= S?"
	case "difftool":
		withSource = "x|extcmd|command= t="
	case "filter-branch":
		withSource = "setup|env-filter|tree-filter|index-filter|parent-filter|msg-filter|commit-filter|tag-name-filter|command="
	}
	if withSource == "" {
		return
	}
	for _, o := range withSource.Parse(g.Args).Options {
		if o.Name == "command" {
			a.system(o.Value)
		}
	}
}
