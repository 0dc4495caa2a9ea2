// Package comment turns "/sentinel" comments into triggers and commands. It
// owns their syntax, and how far comments have been read. It must not know what
// becomes of a trigger, nor when to poll.
package comment

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/approval"
	"sentinel/sources/github"
	"sentinel/sources/memo"
)

// Name is the Source of its keys.
const Name = "comment"

// Options configure a Source.
type Options struct {
	// Labels give the playbooks that a comment can ask for.
	Labels []string
	Trust  config.Trust
	// CacheFile says how far comments have been read. Without it, only those
	// made after the first poll count.
	CacheFile string
	// Known gives the EventID last recorded for a key, or 0.
	Known func(sources.Key) int64
}

// Source watches one repository's comments. It takes one Poll at a time.
type Source struct {
	client *github.Client
	Options

	file *memo.File[progress]
	progress
}

type progress struct {
	// Cursor is nil before the first poll. It stays before a comment that could
	// not be checked, and Done has the later ones that were.
	Cursor *github.CommentCursor `json:"cursor"`
	Done   []int64               `json:"done,omitempty"`
}

// New reads the cache and sends nothing.
func New(client *github.Client, o Options) *Source {
	s := &Source{client: client, Options: o}
	s.file, s.progress = memo.Open[progress](o.CacheFile)
	return s
}

// Poll emits the active keys whose issue has closed, and then what each new
// comment asks for, oldest first.
func (s *Source) Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) error {
	defer func() { s.file.Save(s.progress) }()
	checker := approval.NewChecker(s.client, s.Trust)
	return errors.Join(emitGone(ctx, checker, active, emit), s.emitOrders(ctx, checker, emit))
}

func emitGone(ctx context.Context, checker *approval.Checker, active []sources.Key, emit func(sources.Batch) error) error {
	gone := make([]sources.Gone, len(active))
	var g errgroup.Group
	for i, key := range active {
		g.Go(func() error {
			_, lapsed, err := checker.Standing(ctx, key.Issue)
			gone[i] = sources.Gone{Key: key, Reason: lapsed}
			return err
		})
	}
	err := g.Wait()
	if gone = slices.DeleteFunc(gone, func(g sources.Gone) bool { return g.Reason == "" }); len(gone) > 0 {
		err = errors.Join(err, emit(sources.Batch{Gone: gone}))
	}
	return err
}

// emitOrders lets a comment that cannot be checked hold up only the later ones
// on its own issue, whose order matters.
func (s *Source) emitOrders(ctx context.Context, checker *approval.Checker, emit func(sources.Batch) error) error {
	comments, next, err := s.client.CommentsAfter(ctx, s.Cursor, func(c github.Comment) bool {
		return s.read(c) != order{} && !slices.Contains(s.Done, c.ID)
	})
	if errors.Is(err, github.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	var unchecked error
	held := map[int]bool{}
	for _, c := range comments {
		if held[c.Issue] {
			continue
		}
		batch, err := s.vet(ctx, checker, c)
		if err != nil {
			unchecked, held[c.Issue] = cmp.Or(unchecked, err), true
			next = github.CommentCursor{Last: min(next.Last, c.ID-1)}
			continue
		}
		if batch != nil {
			if err := emit(*batch); err != nil {
				return err
			}
		}
		s.Done = append(s.Done, c.ID)
	}
	s.Cursor, s.Done = &next, slices.DeleteFunc(s.Done, func(id int64) bool { return id <= next.Last })
	return unchecked
}
