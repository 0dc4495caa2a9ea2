package github

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strconv"

	gh "github.com/google/go-github/v60/github"
)

// CommentCursor is how far the repository's comments have been read.
type CommentCursor struct {
	// ETag is of the newest page. Without it, that is read again.
	ETag string `json:"etag,omitempty"`
	Last int64  `json:"last"`
}

// CommentsAfter reads the comments on all issues and pull requests that are
// newer than the cursor, oldest first, and keeps those that wanted picks. With
// no cursor it gives none, and the cursor of the present.
func (c *Client) CommentsAfter(ctx context.Context, cursor *CommentCursor, wanted func(Comment) bool) (found []Comment, next CommentCursor, err error) {
	after := int64(math.MaxInt64)
	if cursor != nil {
		after, next = cursor.Last, *cursor
	}
	err = c.optional(ctx, "read the repository's comments", func() error {
		url, etag := c.path("/issues/comments?%s", listQuery("sort", "created", "direction", "desc")), next.ETag
		for pages := range maxPages {
			page, resp, err := revalidate[[]*gh.IssueComment](ctx, c, url, etag)
			if err != nil || resp == nil {
				return err
			}
			for _, raw := range page {
				comment := newComment(raw)
				comment.Issue, _ = strconv.Atoi(path.Base(raw.GetIssueURL()))
				if next.Last = max(next.Last, comment.ID); comment.ID > after && comment.Issue > 0 && wanted(comment) {
					found = append(found, comment)
				}
			}
			if url, err = c.nextLink(resp); err != nil {
				return err
			}
			// On a server that ignores the order, news comes at the far end.
			ascending := len(page) > 1 && page[0].GetID() < page[len(page)-1].GetID()
			if etag = ""; ascending {
				next.ETag = ""
			} else if pages == 0 {
				next.ETag = resp.Header.Get("ETag")
			}
			if url == "" || len(page) == 0 || !ascending && page[len(page)-1].GetID() <= after {
				return nil
			}
		}
		return errEndless
	})
	// A page repeats its neighbour's end when a comment comes in meanwhile.
	slices.SortFunc(found, func(a, b Comment) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(found, func(a, b Comment) bool { return a.ID == b.ID }), next, err
}
