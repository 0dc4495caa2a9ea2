package claim

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
)

// maxBatch keeps a push's command line short.
const maxBatch = 100

// request is a call that waits for its turn.
type request struct {
	ctx      context.Context
	key, ref string
	// decide gives the answer for a record, and what must first be written.
	decide func(record) (Result, *record)

	// result and err may be read once done is closed.
	result Result
	err    error
	done   chan struct{}
}

func (c *Claims) submit(ctx context.Context, key string, decide func(record) (Result, *record)) (Result, error) {
	r := &request{ctx: ctx, key: key, ref: refName(key), decide: decide, done: make(chan struct{})}
	c.mu.Lock()
	c.queue = append(c.queue, r)
	if !c.serving {
		c.serving = true
		go c.serve()
	}
	c.mu.Unlock()
	select {
	case <-ctx.Done():
		return Result{}, ctx.Err()
	case <-r.done:
	}
	if r.err != nil {
		return Result{}, fmt.Errorf("claim %s on tracker_remote: %w", key, r.err)
	}
	return r.result, nil
}

// serve works off the queue. Calls that arrive during one push form the next.
func (c *Claims) serve() {
	for batch := c.next(); len(batch) > 0; batch = c.next() {
		ctx, cancel := whileWanted(batch)
		c.exchange(ctx, batch)
		cancel()
		for _, r := range batch {
			close(r.done)
		}
	}
}

// next takes the oldest requests off the queue, at most one for each ref.
func (c *Claims) next() (batch []*request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := map[string]bool{}
	c.queue = slices.DeleteFunc(c.queue, func(r *request) bool {
		if r.ctx.Err() != nil {
			return true
		}
		if taken[r.ref] || len(batch) == maxBatch {
			return false
		}
		taken[r.ref], batch = true, append(batch, r)
		return true
	})
	c.serving = len(batch) > 0
	return batch
}

// whileWanted returns a context that ends when every caller has given up.
func whileWanted(batch []*request) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	var gone atomic.Int64
	for _, r := range batch {
		stop := context.AfterFunc(r.ctx, func() {
			if gone.Add(1) == int64(len(batch)) {
				cancel()
			}
		})
		context.AfterFunc(ctx, func() { stop() })
	}
	return ctx, cancel
}
