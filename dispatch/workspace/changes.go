package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sentinel/internal/git"
)

// Status says what happened to a path. A rename is a deletion and an addition.
type Status byte

const (
	Added    Status = 'A'
	Modified Status = 'M'
	Deleted  Status = 'D'
)

// Mode is a kind of entry in a tree, in git's notation.
type Mode string

const (
	Symlink   Mode = "120000"
	Submodule Mode = "160000"
)

// Change is one path that differs between two commits.
type Change struct {
	Path          string
	Status        Status
	OldMode, Mode Mode
	// Size is that of the whole file afterwards.
	Size int64

	oldObject, object string
}

// Changes lists the paths that differ between two commits, in git's order.
func (s *Store) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if !git.IsID(from) || !git.IsID(to) {
		return nil, fmt.Errorf("comparing %q with %q: both must be full commit ids", from, to)
	}
	if known, ok := s.changes.Load(from + to); ok {
		return slices.Clone(known.([]Change)), nil
	}
	out, err := s.repo.Run(ctx, "diff-tree", "-r", "-z", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for entry := strings.Split(out, "\x00"); len(entry) > 2; entry = entry[2:] {
		// :old-mode new-mode old-id new-id status
		f := strings.Fields(entry[0][1:])
		c := Change{Path: entry[1], Status: Status(f[4][0]), OldMode: Mode(f[0]), Mode: Mode(f[1]), oldObject: f[2], object: f[3]}
		if c.Status != Added && c.Status != Deleted {
			c.Status = Modified
		}
		changes = append(changes, c)
	}
	if err := s.measure(ctx, changes); err != nil {
		return nil, err
	}
	s.changes.Store(from+to, changes)
	return slices.Clone(changes), nil
}

func (s *Store) measure(ctx context.Context, changes []Change) error {
	var ids strings.Builder
	var files []*Change
	for i, c := range changes {
		if c.Status != Deleted && c.Mode != Submodule {
			ids.WriteString(c.object + "\n")
			files = append(files, &changes[i])
		}
	}
	if len(files) == 0 {
		return nil
	}
	out, err := s.repo.Feed(ctx, strings.NewReader(ids.String()), "cat-file", "--buffer", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	for i, size := range strings.Split(out, "\n") {
		if files[i].Size, err = strconv.ParseInt(size, 10, 64); err != nil {
			return fmt.Errorf("the content of %q is missing from the repository", files[i].Path)
		}
	}
	return nil
}
