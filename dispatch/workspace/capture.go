package workspace

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sentinel/internal/git"
)

// Exec makes a command that runs in dir, confined as the agent was.
type Exec = func(ctx context.Context, dir string, argv ...string) *exec.Cmd

var (
	// One script, because every entry into the sandbox has a price.
	//go:embed capture.sh
	captureScript string
	//go:embed litter.gitignore
	litter string
)

// Capture squashes the files in the workspace onto its parent, and returns that
// commit, which is then in the trusted store; or "" if nothing changed. Ignored
// files and nested repositories are left out. The clone's commits, branches,
// index, settings and hooks play no part and stay as they are, so the agent can
// go on working and Capture can be called again.
func (w *Workspace) Capture(ctx context.Context, run Exec, message string) (string, error) {
	tree, err := w.snapshot(ctx, run)
	if err != nil {
		return "", fmt.Errorf("reading the agent's work: %w", err)
	}
	if tree == w.parent {
		return "", nil
	}
	commit, err := w.store.commit(tree, w.parent, message)
	if err != nil {
		return "", err
	}
	changes, err := w.store.Changes(ctx, w.parent, commit)
	all := len(changes)
	switch changes = slices.DeleteFunc(changes, w.untouched); len(changes) {
	case 0:
		return "", err
	case all:
		return commit, nil
	}
	return w.store.apply(ctx, w.parent, changes, message)
}

// untouched reports whether a changed file still has the parent's very bytes.
// Git calls one modified that was committed with other line endings than
// .gitattributes asks for.
func (w *Workspace) untouched(c Change) bool {
	if c.Status != Modified || c.Mode != c.OldMode {
		return false
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return false
	}
	defer root.Close()
	f, err := root.OpenFile(c.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == c.Size || info.Size() > maxFileBytes {
		return false
	}
	content, err := io.ReadAll(io.LimitReader(f, info.Size()))
	return err == nil && git.ObjectID("blob", content) == c.oldObject
}

// snapshot brings the working tree into the store and returns its id, or the
// parent's if it is plain that they do not differ.
func (w *Workspace) snapshot(ctx context.Context, run Exec) (string, error) {
	// The workspace is the one place that is sure to be writable in the sandbox.
	gitFolder := ".sentinel-capture-" + rand.Text()
	defer os.RemoveAll(filepath.Join(w.Dir, gitFolder))
	if err := w.prepare(gitFolder); err != nil {
		return "", err
	}
	out, err := os.CreateTemp(w.store.dir, "capture-")
	if err != nil {
		return "", err
	}
	defer os.Remove(out.Name())
	defer out.Close()

	cmd := run(ctx, w.Dir, "sh", "-c", captureScript, "capture", gitFolder, w.parent, w.seed)
	cmd.Stdout = out
	if err := git.Wait(ctx, cmd, "add"); err != nil {
		return "", err
	}
	if _, err := out.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	line := make([]byte, len(w.parent)+1)
	_, err = io.ReadFull(out, line)
	tree := strings.TrimSuffix(string(line), "\n")
	if err != nil || !git.IsID(tree) {
		return "", fmt.Errorf("got %q in place of a tree id; sandbox.command must pass output through unchanged", line)
	}
	if tree == w.parent {
		return tree, nil
	}
	return tree, w.store.receive(ctx, out)
}

func (w *Workspace) prepare(gitFolder string) error {
	layout, err := git.Borrow(w.store.mirror)
	if err != nil {
		return err
	}
	layout["info/exclude"] = litter
	// The two files default to places in the agent's HOME.
	layout["config"] += "[core]\n\tbare = false\n\tfsync = none\n\tcompression = 1\n\texcludesFile = /dev/null\n\tattributesFile = /dev/null\n"
	if err := layout.Write(w.Dir, gitFolder); err != nil {
		return err
	}
	return w.store.copyIndex(w.Dir, gitFolder)
}
