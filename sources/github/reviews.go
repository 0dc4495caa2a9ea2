package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"sentinel/internal/text"
)

const (
	maxReviewBytes = 32 << 10
	maxHunkBytes   = 600
)

// Review is a writer's request for more work on a pull request.
type Review struct {
	ID     int64
	Author string
	// Text is the review's body, followed by its inline comments.
	Text string
}

// Reviews reads the reviews that were submitted after the one with afterID,
// in that order; 0 gives all. Pass the ID of the last one next time, not the
// highest: a review gets its ID when its author starts writing it.
func (c *Client) Reviews(ctx context.Context, pull int, afterID int64) ([]Review, error) {
	reviews, err := c.reviews(ctx, pull, afterID)
	if err != nil {
		return nil, failed(fmt.Sprintf("read the reviews of pull request %d", pull), c.confirmMissing(ctx, err))
	}
	return reviews, nil
}

func (c *Client) reviews(ctx context.Context, pull int, afterID int64) ([]Review, error) {
	all, err := walkArray[*gh.PullRequestReview](ctx, c, c.path("/pulls/%d/reviews?%s", pull, listQuery()), nil)
	if err != nil {
		return nil, err
	}
	var asking []*gh.PullRequestReview
	roles := c.Roles()
	for _, r := range unanswered(all, afterID) {
		role, err := roles.Of(ctx, r.GetUser().GetLogin())
		if err != nil {
			return nil, err
		}
		if role == Writer {
			asking = append(asking, r)
		}
	}
	if len(asking) == 0 {
		return nil, nil
	}
	inline, err := walkArray[*gh.PullRequestComment](ctx, c, c.path("/pulls/%d/comments?%s", pull, listQuery()), nil)
	if err != nil {
		return nil, err
	}
	var reviews []Review
	for _, r := range asking {
		if said := reviewText(r, inline); said != "" {
			reviews = append(reviews, Review{ID: r.GetID(), Author: r.GetUser().GetLogin(), Text: said})
		}
	}
	return reviews, nil
}

// unanswered picks the requests and comments after afterID whose author has
// not approved since.
func unanswered(all []*gh.PullRequestReview, afterID int64) []*gh.PullRequestReview {
	slices.SortStableFunc(all, func(a, b *gh.PullRequestReview) int {
		return cmp.Or(a.GetSubmittedAt().Compare(b.GetSubmittedAt().Time), cmp.Compare(a.GetID(), b.GetID()))
	})
	last := slices.IndexFunc(all, func(r *gh.PullRequestReview) bool { return r.GetID() == afterID })
	var open []*gh.PullRequestReview
	for _, r := range all[last+1:] {
		switch r.GetState() {
		case "CHANGES_REQUESTED", "COMMENTED":
			if last >= 0 || r.GetID() > afterID {
				open = append(open, r)
			}
		case "APPROVED":
			open = slices.DeleteFunc(open, func(o *gh.PullRequestReview) bool { return o.GetUser().GetLogin() == r.GetUser().GetLogin() })
		}
	}
	return open
}

func reviewText(r *gh.PullRequestReview, inline []*gh.PullRequestComment) string {
	parts := []string{r.GetBody()}
	for _, c := range inline {
		if c.GetPullRequestReviewID() != r.GetID() || c.GetUser().GetLogin() != r.GetUser().GetLogin() {
			continue
		}
		place := c.GetPath()
		if line := cmp.Or(c.GetLine(), c.GetOriginalLine()); line > 0 {
			place += fmt.Sprint(":", line)
		}
		if hunk := c.GetDiffHunk(); hunk != "" {
			place += "\n" + text.Fence(text.Tail(hunk, maxHunkBytes), "diff")
		}
		parts = append(parts, place+"\n"+c.GetBody())
	}
	said := strings.TrimSpace(strings.Join(parts, "\n\n"))
	if said == "" && r.GetState() == "CHANGES_REQUESTED" {
		return "Changes were requested, with no comment."
	}
	return text.Cut(said, maxReviewBytes)
}
