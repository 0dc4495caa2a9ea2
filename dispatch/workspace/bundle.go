package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"sentinel/internal/git"
)

const bundleSignature = "# v2 git bundle\n"

// ErrMalformed means that a bundle is damaged, or holds what git forbids.
var ErrMalformed = errors.New("the bundle is malformed")

// Bundle writes the commits from parent to commit as a git bundle with the one
// ref HEAD. The file appears whole or not at all.
func (s *Store) Bundle(ctx context.Context, file, parent, commit string) error {
	f, err := renameio.NewPendingFile(file, renameio.WithStaticPermissions(0o600), renameio.WithTempDir(filepath.Dir(file)))
	if err != nil {
		return err
	}
	defer f.Cleanup() //nolint:errcheck // it only removes a temporary file
	// git bundle would need a ref, and a second process for the same pack.
	if _, err := fmt.Fprintf(f, "%s-%s\n%s HEAD\n\n", bundleSignature, parent, commit); err != nil {
		return err
	}
	revs := strings.NewReader(commit + "\n^" + parent + "\n")
	if err := s.repo.Pipe(ctx, revs, f.File, "pack-objects", "--revs", "--stdout", "--quiet"); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// Unbundle brings a bundle's objects into the store, if they are well formed.
func (s *Store) Unbundle(ctx context.Context, bundle io.Reader) error {
	r := bufio.NewReader(bundle)
	line, err := r.ReadSlice('\n')
	if string(line) != bundleSignature {
		return fmt.Errorf("%w: it starts with %.20q", ErrMalformed, line)
	}
	for len(line) > 1 && err == nil {
		line, err = r.ReadSlice('\n')
	}
	if err != nil {
		return fmt.Errorf("%w: its header is cut short", ErrMalformed)
	}
	err = s.receive(ctx, r)
	// Git exits alike when the disk is at fault, which is worth another try.
	diskFaults := []string{"No space left", "quota exceeded", "Input/output error", "Read-only file system", "unable to create", "Unable to create"}
	if git.ExitCode(err) > 0 && !slices.ContainsFunc(diskFaults, func(fault string) bool { return strings.Contains(err.Error(), fault) }) {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return err
}

// receive checks and stores a pack from a source that is not trusted.
func (s *Store) receive(ctx context.Context, pack io.Reader) error {
	return s.repo.Pipe(ctx, pack, nil, "index-pack", "--stdin", "--fix-thin", "--strict")
}
