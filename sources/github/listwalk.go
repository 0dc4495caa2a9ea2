package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
)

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
	w := listWalk{
		client: c, label: label, earlier: earlier,
		ahead: map[string]func() (readPage, error){}, result: Labelled{Issues: map[int]Issue{}},
	}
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
	ahead   map[string]func() (readPage, error)
	result  Labelled
}

func (w *listWalk) url(direction string) string {
	return w.client.path("/issues?%s", listQuery("state", "open", "labels", w.label, "sort", "created", "direction", direction))
}

// run goes oldest first, so that a new issue changes only the last page.
func (w *listWalk) run(ctx context.Context) error {
	page, err := w.read(ctx, w.earlier.page(w.url("asc")))
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	w.readAhead(ctx, &running)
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

// readAhead revalidates the rest of the remembered pages side by side. It is
// called once the first has shown that GitHub answers.
func (w *listWalk) readAhead(ctx context.Context, running *sync.WaitGroup) {
	for i, old := range w.earlier {
		if i > 0 && old.ETag != "" {
			fetch := sync.OnceValues(func() (readPage, error) { return w.client.readPage(ctx, w.label, old) })
			w.ahead[old.URL] = fetch
			running.Go(func() { _, _ = fetch() })
		}
	}
}

// read returns old itself if the page has not changed.
func (w *listWalk) read(ctx context.Context, old ListedPage) (ListedPage, error) {
	fetch := w.ahead[old.URL]
	if fetch == nil || old.ETag == "" {
		fetch = func() (readPage, error) { return w.client.readPage(ctx, w.label, old) }
	}
	page, err := fetch()
	maps.Copy(w.result.Issues, page.issues)
	if err == nil && page.Digest == old.Digest && old.ETag != "" && page.ETag != old.ETag {
		w.result.Suspect = slices.AppendSeq(w.result.Suspect, maps.Keys(page.Versions))
	}
	return page.ListedPage, err
}
