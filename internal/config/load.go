package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sentinel/internal/text"
)

// The config's places, from the repository's root.
const (
	Dir       = ".crosslink"
	File      = Dir + "/hook-config.json"
	LocalFile = Dir + "/hook-config.local.json"
)

const maxFileBytes = 1 << 20

// Find returns the nearest folder, from dir upward, that holds either file.
func Find(dir string) (root string, ok bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	for !holdsConfig(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

func holdsConfig(dir string) bool {
	if info, err := os.Stat(filepath.Join(dir, Dir)); err != nil || !info.IsDir() {
		return false
	}
	// A file that cannot be examined counts, so that Load reports it and the
	// gate does not take it for no policy at all.
	present := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return !errors.Is(err, fs.ErrNotExist)
	}
	return present(File) || present(LocalFile)
}

// Default returns the configuration of a repository with no config file.
func Default() Config {
	return new(reader).config()
}

// Load reads the config in root. Either file may be missing. The error has a
// line for each problem, which starts with the file, line and column.
func Load(root string) (Config, error) {
	r, err := open(root, nil)
	if err != nil {
		return Config{}, err
	}
	return r.load()
}

// LoadRules is Load for the gate, and for a repository that someone else
// operates. It gives no warnings, and asks for no secret, which only the
// daemon's own machine has.
func LoadRules(root string) (Config, error) {
	r, err := open(root, nil)
	if err != nil {
		return Config{}, err
	}
	r.rulesOnly, r.warnings = true, nil
	return r.load()
}

func (r *reader) load() (Config, error) {
	c := r.config()
	if !r.rulesOnly {
		c.Unknown = r.unknown()
	}
	if len(r.problems) > 0 {
		return Config{}, errors.Join(r.problems...)
	}
	c.Root, c.Warnings = r.root, r.warnings
	return c, nil
}

// open reads and merges the two files. A draft stands in for the file of its name.
func open(root string, draft *source) (*reader, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	r := &reader{root: root, known: keyNames()}
	base, baseErr := r.readFile(File, draft)
	local, localErr := r.readFile(LocalFile, draft)
	if err := errors.Join(baseErr, localErr); err != nil {
		return nil, err
	}
	r.merge(base, local)
	return r, nil
}

func (r *reader) readFile(name string, draft *source) ([]entry, error) {
	if draft != nil && draft.name == name {
		return draft.entries(r.known)
	}
	content, err := text.ReadFile(filepath.Join(r.root, name), maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return (&source{name, content}).entries(r.known)
}
