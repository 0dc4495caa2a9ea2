package claim

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sentinel/internal/git"
)

// version is a record and the commit that holds it. Zero means no ref.
type version struct {
	id     string
	record record
}

// swap is a request on its way through an exchange.
type swap struct {
	*request
	// seen is a guess until fresh is set; tried is the last write.
	seen, tried version
	fresh       bool
	settled     bool
}

// exchange settles a batch in a throwaway repository, which leaves no lock to go
// stale. It guesses that each claim is free or as we left it, so the usual cost
// is one push; only wrong guesses and lost replies are read back.
func (c *Claims) exchange(ctx context.Context, batch []*request) {
	open := make([]*swap, len(batch))
	for i, r := range batch {
		open[i] = &swap{request: r, seen: c.held[r.ref]}
		delete(c.held, r.ref)
	}
	all := slices.Clone(open)
	err := c.settle(ctx, open)
	for _, s := range all {
		switch {
		case !s.settled && err != nil:
			s.err = err
		case s.err == nil && s.seen.record.held() && s.seen.record.Owner == c.owner:
			c.held[s.ref] = s.seen
		}
	}
}

func (c *Claims) settle(ctx context.Context, open []*swap) error {
	remote, err := c.mirror.Remote(ctx, c.address)
	if err != nil {
		return err
	}
	dir, err := c.mirror.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	layout := git.NewLayout()
	layout["config"] += "[core]\n\tfsync = none\n"
	if err := layout.Write(dir, "."); err != nil {
		return err
	}
	// Whoever beats us to a ref settles the matter, so few tries are enough.
	for range 4 {
		if err := write(ctx, remote, dir, open); err != nil {
			return err
		}
		if open = slices.DeleteFunc(open, func(s *swap) bool { return s.settled }); len(open) == 0 {
			return nil
		}
		if err := read(ctx, remote, dir, open); err != nil {
			return err
		}
	}
	for _, s := range open {
		if !s.settled && s.err == nil {
			s.err = git.ErrStale
		}
	}
	return nil
}

// write decides each open swap on what it has seen, and pushes what follows.
func write(ctx context.Context, remote *git.Remote, dir string, open []*swap) error {
	tree, err := git.WriteObject(dir, "tree", nil)
	if err != nil {
		return err
	}
	var writers []*swap
	var updates []git.Swap
	for _, s := range open {
		if s.settled {
			continue
		}
		var next *record
		if s.result, next = s.decide(s.seen.record); next == nil {
			s.settled, s.err = s.fresh, nil
			continue
		}
		next.Format, next.Key, next.Nonce = format, s.key, rand.Text()
		message, err := json.Marshal(next)
		if err != nil {
			return err
		}
		id, err := git.WriteObject(dir, "commit", git.Commit{Tree: tree, Message: string(message), At: time.Now()}.Encode())
		if err != nil {
			return err
		}
		s.tried = version{id: id, record: *next}
		writers, updates = append(writers, s), append(updates, git.Swap{Ref: s.ref, Old: s.seen.id, New: id})
	}
	if len(updates) == 0 {
		return nil
	}
	for i, err := range remote.Push(ctx, git.Bare(dir), updates...) {
		s := writers[i]
		s.err, s.settled = err, err == nil || errors.Is(err, git.ErrDeclined)
		if err == nil {
			s.seen = s.tried
		}
	}
	return nil
}

// read fetches what the remote holds for each open swap.
func read(ctx context.Context, remote *git.Remote, dir string, open []*swap) error {
	refspecs := make([]string, len(open))
	for i, s := range open {
		refspecs[i] = "+" + s.ref + "*:" + s.ref + "*" // as a pattern, it may be missing
	}
	if err := remote.Fetch(ctx, git.Bare(dir), refspecs...); err != nil {
		return err
	}
	out, err := git.Bare(dir).Run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(subject)")
	if err != nil {
		return err
	}
	found := map[string]string{}
	for line := range strings.Lines(out) {
		ref, rest, _ := strings.Cut(line, " ")
		found[ref] = rest
	}
	for _, s := range open {
		id, message, exists := strings.Cut(found[s.ref], " ")
		s.seen, s.fresh = version{id: id}, true
		switch {
		case !exists:
		case json.Unmarshal([]byte(message), &s.seen.record) != nil || s.seen.record.Format != format:
			s.settled, s.err = true, fmt.Errorf("%s is not a claim that this version can read; upgrade sentinel, or delete that ref", s.ref)
		case id == s.tried.id:
			// The push arrived and its reply did not.
			s.settled, s.err = true, nil
		}
	}
	return nil
}
