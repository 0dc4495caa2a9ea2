package tracker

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

	"sentinel/dispatch/claim"
	"sentinel/internal/git"
)

// format is the version of message that this program reads and writes.
const format = 1

// message is that of the commit which a claim's ref points to.
type message struct {
	Format int    `json:"format"`
	Key    string `json:"key"`
	// Nonce makes every write a different commit: two pushes of the same commit
	// would both succeed.
	Nonce string `json:"nonce"`
	claim.Record
}

// version is a record and the commit that holds it. Zero means no ref.
type version struct {
	id     string
	record claim.Record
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
func (t *Tracker) exchange(ctx context.Context, batch []*request) {
	open := make([]*swap, len(batch))
	for i, r := range batch {
		open[i] = &swap{request: r, seen: t.held[r.ref]}
		delete(t.held, r.ref)
	}
	all := slices.Clone(open)
	err := t.settle(ctx, open)
	for _, s := range all {
		switch {
		case !s.settled && err != nil:
			s.err = err
		case s.err == nil && s.seen.record.Holder() == t.owner:
			t.held[s.ref] = s.seen
		}
	}
}

func (t *Tracker) settle(ctx context.Context, open []*swap) error {
	remote, err := t.mirror.Remote(ctx, t.address)
	if err != nil {
		return err
	}
	dir, err := t.mirror.Scratch()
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
		var next *claim.Record
		if s.result, next = s.decide(s.seen.record); next == nil {
			s.settled, s.err = s.fresh, nil
			continue
		}
		text, err := json.Marshal(message{Format: format, Key: s.key, Nonce: rand.Text(), Record: *next})
		if err != nil {
			return err
		}
		id, err := git.WriteObject(dir, "commit", git.Commit{Tree: tree, Message: string(text), At: time.Now()}.Encode())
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
		var m message
		id, text, exists := strings.Cut(found[s.ref], " ")
		unread := json.Unmarshal([]byte(text), &m)
		s.seen, s.fresh = version{id: id, record: m.Record}, true
		switch {
		case !exists:
		case unread != nil || m.Format != format:
			s.settled, s.err = true, fmt.Errorf("%s is not a claim that this version can read; upgrade sentinel, or delete that ref", s.ref)
		case id == s.tried.id:
			// The push arrived and its reply did not.
			s.settled, s.err = true, nil
		}
	}
	return nil
}
