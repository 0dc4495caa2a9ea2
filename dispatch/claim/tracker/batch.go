package tracker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"sentinel/dispatch/claim"
)

// maxBatch keeps a push's command line short.
const maxBatch = 100

// request is a call that waits for its turn.
type request struct {
	ctx      context.Context
	key, ref string
	// decide gives the answer for a record, and what must first be written.
	decide func(claim.Record) (claim.Result, *claim.Record)

	// result and err may be read once done is closed.
	result claim.Result
	err    error
	done   chan struct{}
}

func (t *Tracker) submit(ctx context.Context, key string, decide func(claim.Record) (claim.Result, *claim.Record)) (claim.Result, error) {
	r := &request{ctx: ctx, key: key, ref: refName(key), decide: decide, done: make(chan struct{})}
	t.mu.Lock()
	t.queue = append(t.queue, r)
	if !t.serving {
		t.serving = true
		go t.serve()
	}
	t.mu.Unlock()
	select {
	case <-ctx.Done():
		return claim.Result{}, ctx.Err()
	case <-r.done:
	}
	if r.err != nil {
		return claim.Result{}, fmt.Errorf("claim %s on tracker_remote: %w", key, cmp.Or(ctx.Err(), r.err))
	}
	return r.result, nil
}

// serve works off the queue. Calls that arrive during one push form the next.
func (t *Tracker) serve() {
	for batch := t.next(); len(batch) > 0; batch = t.next() {
		ctx, cancel := whileWanted(batch)
		t.exchange(ctx, batch)
		cancel()
		for _, r := range batch {
			close(r.done)
		}
	}
}

// next takes the oldest requests off the queue, at most one for each ref.
func (t *Tracker) next() (batch []*request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := map[string]bool{}
	t.queue = slices.DeleteFunc(t.queue, func(r *request) bool {
		if r.ctx.Err() != nil {
			return true
		}
		if taken[r.ref] || len(batch) == maxBatch {
			return false
		}
		taken[r.ref], batch = true, append(batch, r)
		return true
	})
	t.serving = len(batch) > 0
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
