package harness

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"sentinel/internal/text"
)

const (
	maxInstructionBytes = 128 << 10
	maxInstructionReads = 40
)

// instructions gathers files and those that they import with "@path". The
// programs would read them from a workspace that an agent may have changed, or
// only together with the repository's settings, which are turned off.
func instructions(read func(path string) ([]byte, error), files []string) string {
	var all strings.Builder
	seen := map[string]bool{}
	var add func(file string)
	add = func(file string) {
		if seen[file] || len(seen) == maxInstructionReads || !filepath.IsLocal(file) {
			return
		}
		seen[file] = true
		data, err := read(file)
		if err != nil {
			return
		}
		content := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
		fmt.Fprintf(&all, "\n# The repository's %s\n\n%s\n", file, content)
		for _, name := range imports(content) {
			add(path.Join(path.Dir(file), name))
		}
	}
	for _, file := range files {
		add(file)
	}
	if all.Len() == 0 {
		add("AGENTS.md")
	}
	return text.Cut(all.String(), maxInstructionBytes)
}

func imports(content string) (names []string) {
	// Git gives a symbolic link's target as its content, and CLAUDE.md is often a
	// link to AGENTS.md.
	if !strings.ContainsAny(content, " \n") {
		return []string{strings.TrimPrefix(content, "@")}
	}
	fenced := false
	for line := range strings.Lines(content) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		for word := range strings.FieldsSeq(line) {
			if name, ok := strings.CutPrefix(word, "@"); ok && !fenced {
				names = append(names, strings.TrimRight(name, ".,;:)"))
			}
		}
	}
	return names
}
