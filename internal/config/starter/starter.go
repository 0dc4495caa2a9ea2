// Package starter writes a repository's first config, with the commands that
// its files suggest. It only reads those files, and runs nothing.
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
	"unicode/utf8"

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
		err = enable(root)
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
	return write(filepath.Join(root, config.File), content.String())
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

func enable(root string) error {
	if _, err := config.Load(root); err != nil {
		return err
	}
	path := filepath.Join(root, config.File)
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	after, err := config.Set(string(before), "sentinel.enabled", "true")
	if err != nil && !utf8.Valid(before) {
		return fmt.Errorf("%s is not UTF-8, so it was left as it is; set sentinel.enabled to true in an editor", config.File)
	}
	if err != nil || after == string(before) {
		return err
	}
	return write(path, after)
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
	return write(path, content)
}

// write is atomic, since the gate may read the file at any moment. It keeps the
// file's mode, and replaces a link's target, not the link.
func write(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}
