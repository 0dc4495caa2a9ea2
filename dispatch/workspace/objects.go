package workspace

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"sentinel/internal/git"
)

// ErrNoObject means that a repository has no object of the id and kind asked for.
var ErrNoObject = errors.New("there is no")

// ReadObjects returns the contents of objects of one kind, with one process.
func ReadObjects(ctx context.Context, repo git.Repo, kind string, ids ...string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := repo.Feed(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), "cat-file", "--buffer", "--batch")
	if err != nil {
		return nil, err
	}
	contents := make([]string, len(ids))
	for i, id := range ids {
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(strings.TrimPrefix(header, id+" "+kind+" "))
		if err != nil {
			return nil, fmt.Errorf("%w %s %.12s", ErrNoObject, kind, id)
		}
		contents[i], out = rest[:size], strings.TrimPrefix(rest[size:], "\n")
	}
	return contents, nil
}

// Content is what a changed path holds on each side.
type Content struct {
	Old, New string
	// Unread is set for a submodule, and for a file that is too large on either side.
	Unread bool
}

// Contents reads the files that changes name, up to maxBytes each.
func (s *Store) Contents(ctx context.Context, changes []Change, maxBytes int64) ([]Content, error) {
	contents := make([]Content, len(changes))
	var ids []string
	var places []*string
	for i, c := range changes {
		if max(c.oldSize, c.Size) > maxBytes || c.Mode == Submodule || c.OldMode == Submodule {
			contents[i].Unread = true
			continue
		}
		if c.Status != Added {
			ids, places = append(ids, c.oldObject), append(places, &contents[i].Old)
		}
		if c.Status != Deleted {
			ids, places = append(ids, c.object), append(places, &contents[i].New)
		}
	}
	blobs, err := ReadObjects(ctx, s.repo, "blob", ids...)
	for i, blob := range blobs {
		*places[i] = blob
	}
	return contents, err
}
