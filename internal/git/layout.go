package git

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Layout is the content of a new git folder, by slash-separated name. Writing
// it replaces the three processes of git init and git clone --shared.
type Layout map[string]string

// NewLayout returns an empty bare repository with no hooks. It never collects
// garbage by itself, since other repositories may borrow its objects.
func NewLayout() Layout {
	return Layout{
		"HEAD":   "ref: refs/heads/main\n",
		"config": "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n",
	}
}

// Borrow returns an empty repository that reads the objects of the one at from.
func Borrow(from string) (Layout, error) {
	l := NewLayout()
	l["objects/info/alternates"] = filepath.Join(from, "objects") + "\n"
	shallow, err := os.ReadFile(filepath.Join(from, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	l["shallow"] = string(shallow)
	return l, err
}

// Write creates the git folder dir inside parent. It follows no link that
// leads out of parent.
func (l Layout) Write(parent, dir string) error {
	root, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range []string{"objects", "refs"} {
		if err := root.MkdirAll(path.Join(dir, name), 0o700); err != nil {
			return err
		}
	}
	for name, content := range l {
		name = path.Join(dir, name)
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// PackedRefs returns the ids in a repository's packed-refs file, by full name.
func PackedRefs(gitDir string) (map[string]string, error) {
	data, err := os.ReadFile(filepath.Join(gitDir, "packed-refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if id, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " "); ok && IsID(id) {
			refs[name] = id
		}
	}
	return refs, nil
}
