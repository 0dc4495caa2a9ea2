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

// page is what is remembered of url, if anything.
func (l Listing) page(url string) ListedPage {
	if i := slices.IndexFunc(l, func(p ListedPage) bool { return p.URL == url }); i >= 0 {
		return l[i]
	}
	return ListedPage{URL: url}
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

func (w *listWalk) url(direction string) string {
	return w.client.path("/issues?%s", listQuery("state", "open", "labels", w.label, "sort", "created", "direction", direction))
}

// run goes oldest first, so that a new issue changes only the last page.
func (w *listWalk) run(ctx context.Context) error {
	page, err := w.read(ctx, w.earlier.page(w.url("asc")))
	for full, more := perPage, true; err == nil && more; {
		w.result.Listing = append(w.result.Listing, page)
		switch {
		case len(w.result.Listing) > maxPages:
			return errEndless
		case page.Next != "":
			full = max(page.Size, 1)
			page, err = w.read(ctx, w.earlier.page(page.Next))
		case page.Size >= full && page.ETag != "":
			page, more, err = w.probe(ctx)
		default:
			more = false
		}
	}
	return err
}

// probe looks past a full last page. An ETag does not cover links, so that
// page answers 304 even after another has appeared.
func (w *listWalk) probe(ctx context.Context) (next ListedPage, found bool, err error) {
	pages := w.result.Listing
	top := w.earlier.page(w.url("desc"))
	if top.Digest == "" {
		next, err = w.read(ctx, w.earlier.page(fmt.Sprintf("%s&page=%d", w.url("asc"), len(pages)+1)))
		repeated := slices.ContainsFunc(pages, func(p ListedPage) bool { return p.Digest == next.Digest })
		if !repeated && status(err) != http.StatusUnprocessableEntity {
			return next, true, err
		}
	}
	// The server takes only cursors here, and only a 200 carries one. Whatever
	// comes after the last page is the newest issue, so watch the other end.
	now, err := w.read(ctx, top)
	last := &pages[len(pages)-1]
	if err == nil && now.Digest != top.Digest {
		*last, err = w.read(ctx, ListedPage{URL: last.URL})
	}
	if err == nil && last.Next != "" {
		next, err = w.read(ctx, w.earlier.page(last.Next))
		return next, true, err
	}
	w.result.Listing = append(pages, now)
	return next, false, err
}

// read returns old itself if the page has not changed.
func (w *listWalk) read(ctx context.Context, old ListedPage) (ListedPage, error) {
	entries, resp, err := revalidate[json.RawMessage](ctx, w.client, old.URL, old.ETag)
	if err != nil || resp == nil {
		return old, err
	}
	page := ListedPage{URL: old.URL, ETag: resp.Header.Get("ETag"), Size: len(entries), Versions: map[int]string{}}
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
