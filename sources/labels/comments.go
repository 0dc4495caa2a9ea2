package labels

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sentinel/internal/text"
	"sentinel/sources"
	"sentinel/sources/github"
)

// maxCommentsBytes bounds the comments that one trigger brings to the ledger.
const maxCommentsBytes = 64 << 10

func (s *Source) readComments(ctx context.Context, issue github.Issue) ([]github.Comment, error) {
	if issue.Uncommented {
		return nil, nil
	}
	return s.client.Comments(ctx, issue.Number)
}

// admitComments keeps writers' comments, and those of the issue's author that
// were last changed before approved. Past the size limit the newest win.
func admitComments(ctx context.Context, roles *github.Roles, all []github.Comment, author string, approved time.Time) ([]sources.Comment, error) {
	all = slices.Clone(all)
	errs := each(all, func(c *github.Comment) (err error) {
		// Sentinel's reports come from a writer's account, but quote agents.
		keep := !c.Report
		if seen := author != "" && strings.EqualFold(c.Author, author) && c.Updated.Before(approved); keep && !seen {
			var role github.Role
			role, err = roles.Of(ctx, c.Author)
			keep = role == github.Writer
		}
		if !keep {
			c.Body = ""
		}
		return err
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	var admitted []sources.Comment
	room := maxCommentsBytes
	for _, c := range slices.Backward(all) {
		if body := text.Cut(c.Body, max(room, 0)); body != "" {
			admitted = append(admitted, sources.Comment{Author: c.Author, Body: body})
			room -= len(c.Body)
		}
	}
	slices.Reverse(admitted)
	return admitted, nil
}
