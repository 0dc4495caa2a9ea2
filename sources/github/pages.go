package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	gh "github.com/google/go-github/v60/github"
)

const (
	perPage = 100
	// maxPages ends a walk that a server's links would keep going for ever.
	maxPages = 1000
)

var errEndless = fmt.Errorf("the list has more than %d pages", maxPages)

// go-github's own parser drops links that hold a cursor or a comma.
var nextPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]*)>\s*;\s*rel="?next\b`) })

// nextLink is the URL of the page after resp, or "". Of a link to another
// host, as a proxy may leave, only the query is used.
func (c *Client) nextLink(resp *gh.Response) (string, error) {
	m := nextPattern().FindStringSubmatch(strings.Join(resp.Header.Values("Link"), ","))
	if m == nil {
		return "", nil
	}
	next, err := resp.Request.URL.Parse(m[1])
	if err != nil {
		return "", fmt.Errorf("GitHub's link to the next page is broken: %w", err)
	}
	if !c.transport.isAPI(next) {
		own := *resp.Request.URL
		own.RawQuery = next.RawQuery
		next = &own
	}
	next.RawQuery = strings.ReplaceAll(next.RawQuery, " ", "%20")
	return next.String(), nil
}

func listQuery(pairs ...string) string {
	q := url.Values{"per_page": {fmt.Sprint(perPage)}}
	for i := 0; i < len(pairs); i += 2 {
		q.Set(pairs[i], pairs[i+1])
	}
	return q.Encode()
}

// walk reads every page of a list. items picks the list out of a page.
func walk[P, T any](ctx context.Context, c *Client, path string, header http.Header, items func(P) []T) ([]T, error) {
	var all []T
	pageHeader := header
	for range maxPages {
		page, resp, err := get[P](ctx, c, path, pageHeader)
		if err != nil {
			return nil, err
		}
		next, err := c.nextLink(resp)
		if err != nil {
			return nil, err
		}
		// An ETag does not cover the links, so a full last page stays
		// unchanged when another appears after it.
		if next == "" && len(items(page)) >= perPage && resp.Header.Get(replayHeader) != "" {
			pageHeader = uncached()
			continue
		}
		all = append(all, items(page)...)
		if next == "" {
			return all, nil
		}
		path, pageHeader = next, header
	}
	return nil, errEndless
}

// walkArray is walk for pages that are plain arrays.
func walkArray[T any](ctx context.Context, c *Client, path string, header http.Header) ([]T, error) {
	return walk(ctx, c, path, header, func(page []T) []T { return page })
}

// revalidate reads a page whose ETag the caller keeps. resp is nil when the
// page has not changed.
func revalidate[T any](ctx context.Context, c *Client, path, etag string) (page T, resp *gh.Response, err error) {
	header := uncached()
	if etag != "" {
		header = http.Header{"If-None-Match": {etag}}
	}
	page, resp, err = get[T](ctx, c, path, header)
	if etag != "" && resp != nil && resp.StatusCode == http.StatusNotModified {
		return page, nil, nil
	}
	return page, resp, err
}
