package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A settings file that Sync creates holds only this machine's path to the
// gate, which would break a colleague's agent if it were committed.
func ignoreFile(path string) (name, text string) {
	return filepath.Join(filepath.Dir(path), ".gitignore"),
		"# Written by hookgate sync: the file below holds a path of this machine.\n/" + filepath.Base(path) + "\n/.gitignore\n"
}

// ignore keeps the file at path out of git, unless its folder has ignore rules
// of its own.
func ignore(path string) error {
	name, text := ignoreFile(path)
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(name, []byte(text), 0o644)
}

// unignore undoes ignore, and reports whether there was anything to undo.
func unignore(path string) bool {
	name, text := ignoreFile(path)
	data, err := os.ReadFile(name)
	return err == nil && string(data) == text && os.Remove(name) == nil
}
