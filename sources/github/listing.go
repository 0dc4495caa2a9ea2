package github

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	gh "github.com/google/go-github/v60/github"
)

// Listing is what one walk over a label's open issues leaves for the next. It
// holds no issue text, and survives a JSON round trip.
type Listing []ListedPage

// ListedPage is one page of a Listing.
type ListedPage struct {
	URL  string `json:"url"`
	ETag string `json:"etag,omitempty"`
	Next string `json:"next,omitempty"`
	// Size counts every entry, also pull requests and others that were dropped.
	Size int `json:"size"`
	// Digest covers every entry too.
	Digest string `json:"digest"`
	// Versions has a value for each labelled issue that changes with anything
	// that GitHub says about it.
	Versions map[int]string `json:"versions,omitempty"`
}

// Versions merges the pages, which can overlap when they shift during a walk.
func (l Listing) Versions() map[int]string {
	all := map[int]string{}
	for _, page := range l {
		maps.Copy(all, page.Versions)
	}
	return all
}

// page is what is remembered of url, if anything.
func (l Listing) page(url string) ListedPage {
	if i := slices.IndexFunc(l, func(p ListedPage) bool { return p.URL == url }); i >= 0 {
		return l[i]
	}
	return ListedPage{URL: url}
}

// readPage is a page with its labelled issues, of which it has none if it has
// not changed.
type readPage struct {
	ListedPage
	issues map[int]Issue
}

func (c *Client) readPage(ctx context.Context, label string, old ListedPage) (readPage, error) {
	entries, resp, err := revalidate[[]json.RawMessage](ctx, c, old.URL, old.ETag)
	if err != nil || resp == nil {
		return readPage{ListedPage: old}, err
	}
	page := readPage{
		ListedPage{URL: old.URL, ETag: resp.Header.Get("ETag"), Size: len(entries), Versions: map[int]string{}},
		map[int]Issue{},
	}
	if page.Next, err = c.nextLink(resp); err != nil {
		return page, err
	}
	var versions []byte
	for _, entry := range entries {
		var raw gh.Issue
		if err := json.Unmarshal(entry, &raw); err != nil {
			return page, err
		}
		issue, err := newIssue(&raw)
		if err != nil {
			return page, err
		}
		version := digest(entry)
		versions = append(versions, version...)
		if issue.Open && !issue.IsPull && issue.HasLabel(label) {
			page.Versions[issue.Number] = version
			page.issues[issue.Number] = issue
		}
	}
	page.Digest = digest(versions)
	return page, nil
}

func digest(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}
