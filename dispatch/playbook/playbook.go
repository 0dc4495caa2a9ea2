// Package playbook gives each label its prompt, its writable paths and the
// proof that its result needs. It writes prompts and does not know how they
// reach an agent, or anything of GitHub.
package playbook

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/text"
)

// Dir holds a repository's own playbooks, from its root.
const Dir = config.Dir + "/playbooks"

const (
	// general serves every label that has no playbook of its own.
	general      = "general"
	maxFileBytes = 64 << 10
)

//go:embed builtin/*.md
var builtinFiles embed.FS

// Playbook is one kind of task.
type Playbook struct {
	Name string
	// Paths are what the agent may change, as scope.Scope takes them.
	Paths []string
	Proof verdict.Proof

	// Verify, Model and Timeout are zero unless the playbook sets them.
	Verify  config.Level
	Model   string
	Timeout time.Duration

	instructions *template.Template
}

// Set is the playbooks of one repository, as they were when loaded.
type Set struct {
	byName map[string]Playbook
}

// Load returns the built-in playbooks, with those in root's Dir laid over them.
// The error has a line for each broken one, which starts with its file and line.
func Load(root string) (Set, error) {
	builtin, err := builtins()
	if err != nil {
		return Set{}, err
	}
	files, err := os.ReadDir(filepath.Join(root, Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Set{}, fmt.Errorf("reading the playbooks: %w", err)
	}
	set := Set{maps.Clone(builtin.byName)}
	taken := map[string]string{}
	var problems []error
	for _, entry := range files {
		stem, isMarkdown := strings.CutSuffix(strings.ToLower(entry.Name()), ".md")
		if !isMarkdown || stem == "readme" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name, file := nameOf(stem), path.Join(Dir, entry.Name())
		if other, ok := taken[name]; ok {
			problems = append(problems, fmt.Errorf("%s: %s is the playbook %q too; remove one", file, other, name))
			continue
		}
		taken[name] = file
		set.byName[name], err = builtin.read(root, file, name)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return Set{}, err
	}
	return set, nil
}

func builtins() (Set, error) {
	files, err := builtinFiles.ReadDir("builtin")
	if err != nil {
		return Set{}, err
	}
	set := Set{map[string]Playbook{}}
	for _, entry := range files {
		content, err := builtinFiles.ReadFile("builtin/" + entry.Name())
		if err != nil {
			return Set{}, err
		}
		name := strings.TrimSuffix(entry.Name(), ".md")
		if set.byName[name], err = parse(entry.Name(), string(content), Playbook{Name: name}); err != nil {
			return Set{}, err
		}
	}
	return set, nil
}

// read loads one file. What it leaves out comes from the playbook that it
// replaces, so that rewording replicate cannot open the source code by accident.
func (s Set) read(root, file, name string) (Playbook, error) {
	content, err := text.ReadFile(filepath.Join(root, file), maxFileBytes)
	if err != nil {
		return Playbook{}, fmt.Errorf("%s: %w", file, err)
	}
	replaced := s.For(name)
	p, err := parse(file, content, Playbook{Name: name, Paths: replaced.Paths, Proof: replaced.Proof})
	for _, builtin := range s.byName {
		if p.instructions == nil && builtin.Proof == p.Proof {
			p.instructions = builtin.instructions
		}
	}
	return p, err
}

// For returns the playbook named by the label's text after its last colon, or
// else the general one.
func (s Set) For(label string) Playbook {
	if p, ok := s.byName[nameOf(label)]; ok {
		return p
	}
	return s.byName[general]
}

// Check refuses sweeps whose playbook does not exist, since For would run the
// general one in its place.
func (s Set) Check(sweeps []config.Sweep) error {
	var problems []error
	for _, sweep := range sweeps {
		if _, ok := s.byName[nameOf(sweep.Playbook)]; !ok {
			problems = append(problems, fmt.Errorf("the sweep %q asks for the playbook %q; write %s/%s.md, or use one of %s",
				sweep.Name, sweep.Playbook, Dir, nameOf(sweep.Playbook), strings.Join(s.Names(), ", ")))
		}
	}
	return errors.Join(problems...)
}

// Names lists the playbooks in order.
func (s Set) Names() []string {
	return slices.Sorted(maps.Keys(s.byName))
}

func nameOf(label string) string {
	name := label[strings.LastIndexByte(label, ':')+1:]
	return strings.Join(strings.Fields(strings.ToLower(name)), "-")
}
