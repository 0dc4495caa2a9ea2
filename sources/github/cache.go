package github

import (
	"container/list"
	"context"
	"net/http"
	"sync"
)

const (
	maxCacheBytes = 16 << 20
	// entryOverhead stands for an entry's URL and headers.
	entryOverhead = 2 << 10
)

// replyCache keeps recent replies, so that a repeated read is conditional and
// costs no quota. It never answers by itself: GitHub's max-age would hide
// changes for a minute.
type replyCache struct {
	mu     sync.Mutex
	byURL  map[string]*list.Element
	recent list.List // of cacheEntry, most recently used first
	bytes  int
}

type cacheEntry struct {
	url   string
	reply *reply
}

// uncached is the header of a read that bypasses the cache.
func uncached() http.Header { return http.Header{"Cache-Control": {"no-cache"}} }

type passingKey struct{}

// InPassing marks reads that will not be repeated, whose replies are not worth keeping.
func InPassing(ctx context.Context) context.Context {
	return context.WithValue(ctx, passingKey{}, true)
}

func cacheable(req *http.Request) bool {
	return req.Method == http.MethodGet && req.Header.Get("Cache-Control") == "" && req.Header.Get("If-None-Match") == ""
}

func (c *replyCache) find(req *http.Request) *reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.byURL[req.URL.String()]
	if e == nil || !cacheable(req) {
		return nil
	}
	c.recent.MoveToFront(e)
	return e.Value.(cacheEntry).reply
}

func (c *replyCache) keep(req *http.Request, r *reply) {
	if r.code != http.StatusOK || r.header.Get("ETag") == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	url := req.URL.String()
	if old := c.byURL[url]; old != nil {
		c.drop(old)
	} else if !cacheable(req) || req.Context().Value(passingKey{}) != nil {
		return
	}
	if c.byURL == nil {
		c.byURL = map[string]*list.Element{}
	}
	c.byURL[url] = c.recent.PushFront(cacheEntry{url, r})
	c.bytes += len(r.body) + entryOverhead
	for c.bytes > maxCacheBytes {
		c.drop(c.recent.Back())
	}
}

func (c *replyCache) drop(e *list.Element) {
	entry := c.recent.Remove(e).(cacheEntry)
	delete(c.byURL, entry.url)
	c.bytes -= len(entry.reply.body) + entryOverhead
}
