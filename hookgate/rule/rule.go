// Package rule compares analysed commands with a policy's entries. It knows what
// a program's arguments mean, and nothing of shell syntax, config files or agents.
package rule

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sentinel/hookgate/shell"
)

// Hit says which entry a command falls under.
type Hit struct {
	// Entry is the entry as the policy spells it.
	Entry string
	// Unclear is set when the command only might fall under the entry, because
	// a word that decides it is computed at run time. Ask for it to be spelled out.
	Unclear bool
}

// answer is ordered, so that min means "and" and max means "or".
type answer int

const (
	no answer = iota
	perhaps
	yes
)

func when(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// Match returns the first of the blocked or gated entries that c falls under,
// or else the first that it might. The absolute paths in dirs, such as the
// working folder and the top of the repository, count as spellings of ".".
func Match(entries []string, c shell.Command, dirs ...string) (Hit, bool) {
	var unclear Hit
	s := subject{Command: c, dirs: dirs}
	for _, entry := range entries {
		switch s.fallsUnder(entry) {
		case yes:
			return Hit{Entry: entry}, true
		case perhaps:
			if !unclear.Unclear {
				unclear = Hit{Entry: entry, Unclear: true}
			}
		}
	}
	return unclear, unclear.Unclear
}

// subject is the command being judged.
type subject struct {
	shell.Command
	dirs []string
}

func (s subject) fallsUnder(entry string) answer {
	program, _, _ := strings.Cut(strings.TrimSpace(entry), " ")
	program, _, _ = strings.Cut(program, "\t")
	if program == "" {
		return no
	}
	wantName, name := programOf(program), programOf(s.Args[0])
	if name != wantName && !mightName(name, wantName) {
		return no
	}
	words := strings.Fields(entry)
	want := identify(words)
	want.openEnded = strings.TrimRight(entry, " \t") == entry
	if name == wantName {
		return want.covers(identify(s.Args), s.dirs)
	}
	// With the program unknown, only the other words are evidence. One word is
	// too little against a variable named for something else, as in $TOOL clean,
	// and none is enough against one named for a well-known program.
	variable := strings.ToLower(s.Variable)
	if len(words) == 1 || inProject(s.Args[0]) || variable != "" && !strings.Contains(variable, wantName) && (len(words) == 2 || namesProgram(variable)) {
		return no
	}
	if want.covers(identify(slices.Concat(words[:1], s.Args[1:])), s.dirs) == yes {
		return perhaps
	}
	return no
}

// inProject reports whether a program lies in one of the project's folders, as
// ./bin/$name does, and so is its own.
func inProject(program string) bool {
	return strings.Contains(program, "/") && program[0] != '~' && filepath.IsLocal(program) && shell.Known(path.Dir(program))
}

// namesProgram reports whether a variable, such as docker_bin, is named for one
// of the programs whose subcommands look like git's.
func namesProgram(variable string) bool {
	name, _, _ := strings.Cut(variable, "_")
	return slices.Contains([]string{"cargo", "docker", "dotnet", "go", "gradle", "helm", "hg", "kubectl", "make", "mvn", "npm", "pnpm", "podman", "svn", "yarn"}, name)
}

// programOf counts git's dashed programs as git.
func programOf(word string) string {
	name := shell.Program(word)
	if strings.HasPrefix(name, "git-") {
		return "git"
	}
	return name
}

// mightName reports whether a word with unknown text or a glob could be name.
func mightName(word, name string) bool {
	if shell.Known(word) && !strings.ContainsAny(word, "*?[") {
		return false
	}
	matched, _ := path.Match(strings.ReplaceAll(word, shell.Unknown, "*"), name)
	return matched
}

// sameWord compares a word of a command with the word that an entry has there.
func sameWord(word, want string) answer {
	switch {
	case word == want:
		return yes
	case strings.Contains(word, shell.Unknown) && mightName(word, want):
		return perhaps
	}
	return no
}
