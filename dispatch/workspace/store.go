package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sentinel/internal/git"
)

// Store is a bare repository that borrows the mirror's objects and that only
// sentinel writes, so git may run in it outside the sandbox. Its methods may be
// called concurrently, for different folders.
type Store struct {
	dir, mirror string
	repo        git.Repo
	// changes remembers Changes by pair of commits: capture, verification and
	// inspection all ask the same question.
	changes sync.Map
}

// NewStore makes an empty store at dir, in the place of any earlier one.
func NewStore(dir, mirror string) (*Store, error) {
	s, err := storeAt(dir, mirror)
	if err != nil {
		return nil, err
	}
	layout, err := git.Borrow(s.mirror)
	if err != nil {
		return nil, err
	}
	// A store does not outlive a crash, so it need not wait for the disk.
	layout["config"] += "[checkout]\n\tworkers = 0\n\tthresholdForParallelism = 500\n[core]\n\tfsync = none\n[fastimport]\n\tunpackLimit = 0\n"
	if err := emptyFolder(dir); err != nil {
		return nil, err
	}
	return s, layout.Write(dir, ".")
}

func storeAt(dir, mirror string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// The sandbox shows the mirror at this path, so links in it stay as they are.
	mirror, err = filepath.Abs(mirror)
	return &Store{dir: dir, mirror: mirror, repo: git.Bare(dir)}, err
}

// Diff returns the patch between two commits, for the given paths or for all.
func (s *Store) Diff(ctx context.Context, from, to string, paths ...string) (string, error) {
	var out strings.Builder
	args := append([]string{"diff-tree", "-r", "--patch", "--end-of-options", from, to, "--"}, paths...)
	err := s.repo.Pipe(ctx, nil, &out, args...)
	return out.String(), err
}

// Show returns the content of a file in a commit.
func (s *Store) Show(ctx context.Context, commit, path string) ([]byte, error) {
	var out bytes.Buffer
	err := s.repo.Pipe(ctx, nil, &out, "cat-file", "blob", commit+":"+path)
	return out.Bytes(), err
}

// Overlay returns a commit on top of base in which the given paths are as they
// are in from: added, changed or deleted.
func (s *Store) Overlay(ctx context.Context, base, from string, paths []string) (string, error) {
	changes, err := s.Changes(ctx, base, from)
	if err != nil {
		return "", err
	}
	wanted := make(map[string]bool, len(paths))
	for _, path := range paths {
		wanted[path] = true
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return !wanted[c.Path] })
	return s.apply(ctx, base, changes, "Take some paths from "+from)
}

// quotePath is for git fast-import.
var quotePath = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace

// apply returns a commit that makes the given changes to base. Unlike an index,
// git fast-import reads only the folders that change.
func (s *Store) apply(ctx context.Context, base string, changes []Change, message string) (string, error) {
	var deleted, written strings.Builder
	for _, c := range changes {
		if c.Status == Deleted {
			fmt.Fprintf(&deleted, "D \"%s\"\n", quotePath(c.Path))
		} else {
			fmt.Fprintf(&written, "M %s %s \"%s\"\n", c.Mode, c.object, quotePath(c.Path))
		}
	}
	// Asking for the root gives the new tree. The reset keeps the ref from being written.
	script := fmt.Sprintf("commit %[1]s\ncommitter <> 0 +0000\ndata 0\nfrom %[2]s\n%[3]s%[4]sls \"\"\n\nreset %[1]s\n", branch, base, &deleted, &written)
	out, err := s.repo.Feed(ctx, strings.NewReader(script), "fast-import", "--quiet")
	if err != nil {
		return "", err
	}
	return s.commit(strings.Fields(out)[2], base, message) // mode, kind, id
}

// withIndex calls use with a throwaway index that holds a commit's files.
func (s *Store) withIndex(ctx context.Context, commit string, use func(git.Repo) error) error {
	dir, err := os.MkdirTemp(s.dir, "index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	repo := s.repo.With("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if _, err := repo.Run(ctx, "read-tree", "--end-of-options", commit); err != nil {
		return err
	}
	return use(repo)
}

func (s *Store) commit(tree, parent, message string) (string, error) {
	return git.WriteObject(s.dir, "commit", git.Commit{Tree: tree, Parent: parent, Message: message, At: time.Now()}.Encode())
}
