package orchestrator

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/timer"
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
	ctx    context.Context
	cancel context.CancelFunc
	// stuck is the failure that a single pass will not wait out.
	stuck error
	// resting is set once it has done its part, and only keeps its effect from starting again.
	resting bool
}

// standing is whether any worker is getting somewhere, and why one is not.
type standing struct {
	busy  bool
	stuck error
}

func newCrew(perform performer, log *slog.Logger) *crew {
	return &crew{perform: perform, log: log, changed: make(chan struct{}, 1), workers: map[string]*worker{}}
}

// reconcile starts what is newly owed, and cancels what no longer is. The
// standing is of the same instant, at which everything owed has a worker.
func (c *crew) reconcile(ctx context.Context, owed []core.Effect) (s standing) {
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
		if w.stuck == nil || w.ctx.Err() != nil {
			s.busy = s.busy || !w.resting
		} else {
			s.stuck = w.stuck
		}
	}
	return s
}

func (c *crew) start(ctx context.Context, key string, effect core.Effect) {
	ctx, cancel := context.WithCancel(ctx)
	w := &worker{crew: c, ctx: ctx, cancel: cancel}
	c.workers[key] = w
	c.group.Go(func() error {
		defer cancel()
		if err := c.perform(ctx, w, effect); err != nil && ctx.Err() == nil {
			// It is still owed, and starts again as soon as this worker is gone.
			c.log.Error("will try again", "effect", key, "error", err)
			w.setStuck(err)
			_ = timer.Sleep(ctx, 10*time.Second)
		}
		c.update(func() { delete(c.workers, key) })
		return nil
	})
}

func (w *worker) setStuck(err error) { w.crew.update(func() { w.stuck = err }) }

// rest returns once the effect is no longer owed.
func (w *worker) rest() {
	w.crew.update(func() { w.resting = true })
	<-w.ctx.Done()
}

func (c *crew) update(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	ring(c.changed)
}

// dismiss cancels every worker, and waits for them.
func (c *crew) dismiss() {
	c.reconcile(context.Background(), nil)
	_ = c.group.Wait()
}
