package approval

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/text"
	"sentinel/sources"
	"sentinel/sources/github"
)

// maxCommentsBytes bounds the comments that one trigger brings to the ledger.
const maxCommentsBytes = 64 << 10

// ghost is the login that GitHub shows for every deleted account.
const ghost = "ghost"

// Admit keeps writers' comments, and those of the author that
// were last changed before approved. Past the size limit the newest win.
func (c *Checker) Admit(ctx context.Context, all []github.Comment, author string, approved time.Time) ([]sources.Comment, error) {
	keep := make([]bool, len(all))
	var g errgroup.Group
	g.SetLimit(github.MaxReads)
	for i, comment := range all {
		switch {
		case comment.Report: // from a writer's account, but it quotes agents
		case author != "" && author != ghost && strings.EqualFold(comment.Author, author) && comment.Updated.Before(approved):
			keep[i] = true
		default:
			g.Go(func() error {
				role, err := c.roles.Of(ctx, comment.Author)
				keep[i] = role == github.Writer
				return err
			})
		}
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	var admitted []sources.Comment
	room := maxCommentsBytes
	for i, comment := range slices.Backward(all) {
		if body := text.Cut(comment.Body, max(room, 0)); keep[i] && body != "" {
			admitted = append(admitted, sources.Comment{Author: comment.Author, Body: body})
			room -= len(comment.Body)
		}
	}
	slices.Reverse(admitted)
	return admitted, nil
}
