package orchestrator

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/orchestrator/core"
)

type performer func(context.Context, *worker, core.Effect) error

// crew keeps one worker on each effect that is owed. The core bounds how many
// are runs.
type crew struct {
	perform performer
	log     *slog.Logger
	group   errgroup.Group
	// changed rings when a worker ends or gets stuck.
	changed chan struct{}

	mu      sync.Mutex
	workers map[string]*worker
}

// worker is an effect under way.
type worker struct {
	crew   *crew
	cancel context.CancelFunc
	// stuck is the failure that a single pass will not wait out.
	stuck error
}

func newCrew(perform performer, log *slog.Logger) *crew {
	return &crew{perform: perform, log: log, changed: make(chan struct{}, 1), workers: map[string]*worker{}}
}

// reconcile starts what is newly owed, and cancels what no longer is.
func (c *crew) reconcile(ctx context.Context, owed []core.Effect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := make(map[string]bool, len(owed))
	for _, effect := range owed {
		key := effect.Key()
		if wanted[key] = true; c.workers[key] == nil {
			c.start(ctx, key, effect)
		}
	}
	for key, w := range c.workers {
		if !wanted[key] {
			w.cancel()
		}
	}
}

func (c *crew) start(ctx context.Context, key string, effect core.Effect) {
	ctx, cancel := context.WithCancel(ctx)
	w := &worker{crew: c, cancel: cancel}
	c.workers[key] = w
	c.group.Go(func() error {
		defer cancel()
		if err := c.perform(ctx, w, effect); err != nil && ctx.Err() == nil {
			// It is still owed, and starts again as soon as this worker is gone.
			c.log.Error("will try again", "effect", key, "error", err)
			w.setStuck(err)
			_ = sleep(ctx, 10*time.Second)
		}
		c.update(func() { delete(c.workers, key) })
		return nil
	})
}

func (w *worker) setStuck(err error) { w.crew.update(func() { w.stuck = err }) }

func (c *crew) update(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	ring(c.changed)
}

// restartStuck gives the workers that are getting nowhere a fresh start.
func (c *crew) restartStuck() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.workers {
		if w.stuck != nil {
			w.cancel()
		}
	}
}

// standing reports whether any worker is getting somewhere, and why one is not.
func (c *crew) standing() (busy bool, stuck error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.workers {
		if w.stuck == nil {
			return true, nil
		}
		stuck = w.stuck
	}
	return false, stuck
}

// dismiss cancels every worker, and waits for them.
func (c *crew) dismiss() {
	c.reconcile(context.Background(), nil)
	_ = c.group.Wait()
}
