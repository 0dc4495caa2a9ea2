package starter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/internal/config"
	"sentinel/internal/text"
)

// An ecosystem returns the commands for a folder's project of its kind. top is
// nil for the root; for a folder below it, it is the root, whose own commands
// may cover that folder already.
type ecosystem func(f folder, top *folder) config.Commands

// detect returns the commands for the projects at root and one level down.
func detect(root string) (config.Commands, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return config.Commands{}, err
	}
	top := folder(root)
	all := commandsIn(top, nil)
	for _, entry := range entries {
		if !entry.IsDir() || holdsNoProject(entry.Name()) {
			continue
		}
		dir, err := syntax.Quote(entry.Name(), syntax.LangPOSIX)
		if err != nil {
			continue // a name with control characters, which sh cannot spell
		}
		if strings.HasPrefix(entry.Name(), "-") {
			dir = "./" + dir
		}
		add(&all, "cd "+dir+" && ", commandsIn(folder(filepath.Join(root, entry.Name())), &top))
	}
	return all, nil
}

// commandsIn prefers a language's own test runner to a make target, because
// verification can read its output and narrow it to single tests.
func commandsIn(f folder, top *folder) config.Commands {
	var found config.Commands
	for _, commands := range []ecosystem{golang, rust, node, python} {
		add(&found, "", commands(f, top))
	}
	for _, commands := range []ecosystem{makefile, justfile, script} {
		tasks := commands(f, top)
		if len(found.Lint) == 0 {
			found.Lint = tasks.Lint
		}
		if len(found.Test) == 0 {
			found.Test = tasks.Test
		}
	}
	if len(found.Lint)+len(found.Test) == 0 && top != nil {
		return config.Commands{}
	}
	return found
}

// script is the last resort: a test script at the root, by its usual names.
func script(f folder, top *folder) config.Commands {
	for _, name := range []string{"test.sh", "run_tests.sh", "run-tests.sh", "tests/run.sh"} {
		if top == nil && f.has(name) {
			return config.Commands{Test: []string{"bash " + name}}
		}
	}
	return config.Commands{}
}

func add(to *config.Commands, prefix string, more config.Commands) {
	extend := func(list *[]string, commands []string) {
		for _, command := range commands {
			*list = append(*list, prefix+command)
		}
	}
	extend(&to.Setup, more.Setup)
	extend(&to.Lint, more.Lint)
	extend(&to.Test, more.Test)
}

func holdsNoProject(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || slices.Contains([]string{
		"node_modules", "vendor", "third_party", "target", "build", "dist", "venv",
		"testdata", "fixtures", "example", "examples", "doc", "docs",
	}, strings.ToLower(name))
}

// folder is a directory that may hold a project.
type folder string

func (f folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(string(f), name))
		return err == nil
	})
}

// read joins the text of the files. One that cannot be read suggests nothing.
func (f folder) read(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		if content, err := text.ReadFile(filepath.Join(string(f), name), 1<<20); err == nil {
			all.WriteString(content + "\n")
		}
	}
	return all.String()
}
