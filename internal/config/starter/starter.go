// Package starter writes a repository's config: the first one, with the commands
// that its files suggest, and later changes. It only reads those files, and runs
// nothing. The gate must not import it.
package starter

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"sentinel/internal/config"
)

// Options say what Init may change.
type Options struct {
	// Enable sets sentinel.enabled.
	Enable bool
	// Force replaces an existing config.
	Force bool
}

// Result says what Init left in place.
type Result struct {
	Path string
	// Created is false if a config was there already and was kept.
	Created bool
	// Commands are those now in force.
	Commands config.Commands
}

//go:embed hook-config.json.tmpl
var starterTemplate string

// Init makes sure that root has a config, and that git ignores the files beside
// it that belong to one machine.
func Init(root string, o Options) (Result, error) {
	result := Result{Path: filepath.Join(root, config.File)}
	_, err := os.Lstat(result.Path)
	result.Created = o.Force || errors.Is(err, fs.ErrNotExist)
	switch {
	case result.Created:
		err = create(root, o.Enable)
	case o.Enable:
		if _, err = config.Load(root); err == nil {
			err = Set(root, config.File, config.Change{Key: "sentinel.enabled", Value: "true"})
		}
	}
	if err != nil {
		return Result{}, err
	}
	if err := ignoreLocalFiles(root); err != nil {
		return Result{}, err
	}
	loaded, err := config.Load(root)
	if err != nil {
		return Result{}, err
	}
	if o.Enable && !loaded.Sentinel.Enabled {
		return Result{}, fmt.Errorf("sentinel.enabled is now true in %s, but %s overrides it; set it to true there too", config.File, config.LocalFile)
	}
	result.Commands = loaded.Commands
	return result, nil
}

func create(root string, enabled bool) error {
	c := config.Default()
	c.Sentinel.Enabled = enabled
	var err error
	if c.Commands, err = detect(root); err != nil {
		return err
	}
	var content strings.Builder
	t := template.Must(template.New("").Funcs(template.FuncMap{"list": list}).Parse(starterTemplate))
	if err := t.Execute(&content, c); err != nil {
		return err
	}
	return write(filepath.Join(root, config.File), content.String(), 0o644)
}

// list writes a JSON list with an item on each line.
func list(indent int, items []string) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false) // commands hold "&&"
	encoder.SetIndent(strings.Repeat(" ", indent), "  ")
	err := encoder.Encode(append([]string{}, items...))
	return strings.TrimSpace(b.String()), err
}

// Set makes changes to config.File or config.LocalFile, as config.Edit does.
func Set(root, file string, changes ...config.Change) error {
	dir := filepath.Join(root, config.Dir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Locking the folder keeps two edits from losing one, and leaves no file behind.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	after, err := config.Edit(root, file, changes...)
	if err != nil {
		return err
	}
	path, mode := filepath.Join(root, file), fs.FileMode(0o644)
	if before, _ := os.ReadFile(path); string(before) == after {
		return nil
	}
	if file == config.LocalFile {
		// It may hold secrets.
		mode = 0o600
		if err := ignoreLocalFiles(root); err != nil {
			return err
		}
	}
	return write(path, after, mode)
}

func ignoreLocalFiles(root string) error {
	path := filepath.Join(root, config.Dir, ".gitignore")
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content, newline := string(before), "\n"
	if strings.Contains(content, "\r\n") {
		newline = "\r\n"
	}
	present := strings.Split(content, newline)
	for _, pattern := range []string{filepath.Base(config.LocalFile), ".hookgate/", ".active-issue"} {
		if slices.Contains(present, pattern) {
			continue
		}
		if content != "" && !strings.HasSuffix(content, "\n") {
			content += newline
		}
		content += pattern + newline
	}
	if content == string(before) {
		return nil
	}
	return write(path, content, 0o644)
}

// write is atomic, since the gate may read the file at any moment. It keeps an
// existing file's mode, and replaces a link's target, not the link.
func write(path, content string, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), mode, renameio.WithTempDir(filepath.Dir(path)))
}
