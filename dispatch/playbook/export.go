package playbook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Export copies a built-in playbook into root's Dir for editing. It never
// overwrites a file.
func Export(root, name string) (path string, err error) {
	builtin, err := builtins()
	if err != nil {
		return "", err
	}
	p, ok := builtin.byName[nameOf(name)]
	if !ok {
		return "", fmt.Errorf("there is no built-in playbook %q; use one of %s", name, strings.Join(builtin.Names(), ", "))
	}
	content, err := builtinFiles.ReadFile("builtin/" + p.Name + ".md")
	if err != nil {
		return "", err
	}
	path = filepath.Join(root, Dir, p.Name+".md")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already; edit it, or delete it to get the built-in one again", path)
	}
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return path, errors.Join(err, file.Close())
}
