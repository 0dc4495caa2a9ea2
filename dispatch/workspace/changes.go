package workspace

import (
	"context"
	"fmt"
	"path"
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
	oldSize           int64
	// attributed is set if a .gitattributes may speak of it.
	attributed bool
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
	if err := s.measure(ctx, to, changes); err != nil {
		return nil, err
	}
	s.changes.Store(from+to, changes)
	return slices.Clone(changes), nil
}

// measure fills in what the diff does not say, with one process.
func (s *Store) measure(ctx context.Context, commit string, changes []Change) error {
	var names []string
	for _, c := range changes {
		names = append(append(names, c.oldObject, c.object), attributeFiles(commit, c.Path)...)
	}
	sizes, err := s.sizes(ctx, names)
	if err != nil {
		return err
	}
	exists := func(name string) bool { _, ok := sizes[name]; return ok }
	for i := range changes {
		c := &changes[i]
		if c.Status != Deleted && c.Mode != Submodule && !exists(c.object) {
			return fmt.Errorf("the content of %q is missing from the repository", c.Path)
		}
		c.oldSize, c.Size = sizes[c.oldObject], sizes[c.object]
		c.attributed = strings.Contains(c.Path, "\n") || slices.ContainsFunc(attributeFiles(commit, c.Path), exists)
	}
	return nil
}

// attributeFiles names the .gitattributes in each folder above file.
func attributeFiles(commit, file string) (names []string) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		names = append(names, commit+":"+path.Join(dir, ".gitattributes"))
		if dir == path.Dir(dir) {
			return names
		}
	}
}

// sizes leaves out the objects that are missing, and names of more than one line.
func (s *Store) sizes(ctx context.Context, names []string) (map[string]int64, error) {
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return strings.Contains(name, "\n") })
	if len(names) == 0 {
		return nil, nil
	}
	out, err := s.repo.Feed(ctx, strings.NewReader(strings.Join(names, "\n")+"\n"), "cat-file", "--buffer", "--batch-check=%(objectsize)")
	sizes := map[string]int64{}
	for i, line := range strings.Split(out, "\n") {
		if size, err := strconv.ParseInt(line, 10, 64); err == nil {
			sizes[names[i]] = size
		}
	}
	return sizes, err
}
