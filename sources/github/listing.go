package github

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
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

// Labelled is the result of a complete walk.
type Labelled struct {
	Listing Listing
	// Issues holds those on the pages that had changed.
	Issues map[int]Issue
	// Suspect lists the issues on pages with a new ETag and the old content:
	// something happened to one of them that the list does not show.
	Suspect []int
}

// Labelled walks the open issues that carry label. Pages that are as in
// earlier cost no quota.
func (c *Client) Labelled(ctx context.Context, label string, earlier Listing) (Labelled, error) {
	w := listWalk{client: c, label: label, earlier: earlier, result: Labelled{Issues: map[int]Issue{}}}
	if err := w.run(ctx); err != nil {
		if status(err) == http.StatusNotFound {
			if _, lost := c.Repository(ctx); lost != nil {
				err = lost
			}
		}
		return Labelled{}, failed(fmt.Sprintf("list the issues labelled %q", label), err)
	}
	return w.result, nil
}

type listWalk struct {
	client  *Client
	label   string
	earlier Listing
	result  Labelled
}

func (w *listWalk) run(ctx context.Context) error {
	// Oldest first, so that a new issue changes only the last page.
	first := w.client.path("/issues?%s", listQuery("state", "open", "labels", w.label, "sort", "created", "direction", "asc"))
	url, probing, full := first, false, perPage
	for range maxPages {
		page, err := w.read(ctx, url, true)
		pages := w.result.Listing
		if probing && status(err) == http.StatusUnprocessableEntity {
			// This deep GitHub takes only cursors, and only a 200 carries one.
			w.result.Listing = pages[:len(pages)-1]
			if page, err = w.read(ctx, pages[len(pages)-1].URL, false); err == nil && page.Next == "" {
				w.result.Listing = append(w.result.Listing, page)
				return nil
			}
		}
		if err != nil {
			return err
		}
		repeated := slices.ContainsFunc(w.result.Listing, func(p ListedPage) bool { return p.Digest == page.Digest })
		w.result.Listing = append(w.result.Listing, page)
		switch {
		case repeated && probing:
			return nil // the server ignores page numbers
		case page.Next != "":
			url, probing, full = page.Next, false, max(page.Size, 1)
		case page.Size >= full:
			// An ETag does not cover the links, so a full last page stays
			// unchanged when another appears after it.
			url, probing = fmt.Sprintf("%s&page=%d", first, len(w.result.Listing)+1), true
		default:
			return nil
		}
	}
	return errEndless
}

func (w *listWalk) read(ctx context.Context, url string, conditional bool) (ListedPage, error) {
	var old ListedPage
	if i := slices.IndexFunc(w.earlier, func(p ListedPage) bool { return p.URL == url }); i >= 0 && conditional {
		old = w.earlier[i]
	}
	entries, resp, err := revalidate[json.RawMessage](ctx, w.client, url, old.ETag)
	if err != nil || resp == nil {
		return old, err
	}
	page := ListedPage{URL: url, ETag: resp.Header.Get("ETag"), Size: len(entries), Versions: map[int]string{}}
	if page.Next, err = w.client.nextLink(resp); err != nil {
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
		if issue.Open && !issue.IsPull && issue.HasLabel(w.label) {
			page.Versions[issue.Number] = version
			w.result.Issues[issue.Number] = issue
		}
	}
	page.Digest = digest(versions)
	if page.Digest == old.Digest && old.ETag != "" && page.ETag != old.ETag {
		w.result.Suspect = slices.AppendSeq(w.result.Suspect, maps.Keys(page.Versions))
	}
	return page, nil
}

func digest(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}
