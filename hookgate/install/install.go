// Package install puts the gate into each agent's project settings, and takes
// it out again. It knows nothing of what the gate decides.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/jsonc"
)

// edit is the new text for one settings file.
type edit struct {
	name, text string
	created    bool
}

// Sync makes every agent's settings under root run the gate as argv, whose
// first word is an absolute path, or with remove no longer run it. It returns
// the files that it changed, from root. If any file cannot be read, it changes none.
func Sync(root string, argv []string, remove bool) (changed []string, err error) {
	var edits []edit
	for _, a := range dialect.Agents {
		e, needed, err := plan(root, a, argv, remove)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; no file was changed", a.Settings(), err)
		}
		if needed {
			edits = append(edits, e)
		}
	}
	for _, e := range edits {
		if err := e.apply(root); err != nil {
			return changed, fmt.Errorf("%s: %w", e.name, err)
		}
		changed = append(changed, e.name)
	}
	return changed, nil
}

func plan(root string, a dialect.Agent, argv []string, remove bool) (e edit, needed bool, err error) {
	data, err := os.ReadFile(filepath.Join(root, a.Settings()))
	created := errors.Is(err, fs.ErrNotExist)
	if err != nil && !created {
		return e, false, err
	}
	old, err := jsonc.Parse(string(data))
	if err != nil || !remove && installed(old, a, argv) {
		return e, false, err
	}
	doc, err := strip(old)
	if err == nil && !remove {
		doc, err = add(doc, a, argv)
	}
	return edit{a.Settings(), doc.Text, created}, doc.Text != old.Text, err
}

func (e edit) apply(root string) error {
	path := filepath.Join(root, e.name)
	if e.created {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := ignore(path); err != nil {
			return err
		}
		return renameio.WriteFile(path, []byte(e.text), 0o644)
	}
	if strings.TrimSpace(e.text) == "{}" && unignore(path) {
		return removeEmpty(root, path)
	}
	// Renaming over a link would cut the file off from the place where it is kept.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return renameio.WriteFile(target, []byte(e.text), 0o644)
}

// removeEmpty removes a file and the folders below root that it leaves empty.
func removeEmpty(root, path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	for dir := filepath.Dir(path); dir != filepath.Clean(root); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			break
		}
	}
	return nil
}
