package harness

import (
	"io/fs"
	"strings"
	"testing"
)

type files map[string]string

func (f files) read(path string) ([]byte, error) {
	if content, ok := f[path]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

func TestInstructions(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  int // how many files marked "load me" are loaded
	}{
		"none":           {files{}, 0},
		"both places":    {files{"CLAUDE.md": "load me", ".claude/CLAUDE.md": "load me", "AGENTS.md": "skip me"}, 2},
		"only AGENTS.md": {files{"AGENTS.md": "load me"}, 1},
		"link":           {files{"CLAUDE.md": "AGENTS.md", "AGENTS.md": "load me"}, 1},
		"BOM and CRLF":   {files{"CLAUDE.md": "\ufeff@a.md\r\n@b.md\r\n", "a.md": "load me", "b.md": "load me"}, 2},
		"nested cycle":   {files{"CLAUDE.md": "load me @d/a.md", "d/a.md": "load me @b.md", "d/b.md": "load me @../CLAUDE.md"}, 3},
		"not imports":    {files{"CLAUDE.md": "`@a.md` @../a.md\n```\n@a.md\n```", "a.md": "skip me", "../a.md": "skip me"}, 0},
	} {
		if got := instructions(c.files.read, []string{"CLAUDE.md", ".claude/CLAUDE.md"}); strings.Count(got, "load me") != c.want || strings.Contains(got, "skip me") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
