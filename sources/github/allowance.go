package github

import (
	"context"
	"sync"
	"time"
)

// GitHub allows 900 points a minute, and a 304 counts like any read. Idle reads
// get 540 of them and a reserve of 200, which leaves the rest for work.
const (
	pointGap      = time.Second / 9
	reservePoints = 200
	writePoints   = 5
	// busyFor is how long after its last news a repository's reads are not idle.
	busyFor = 2 * time.Second
)

// allowance is a token bucket that every request draws on, and for which only
// idle reads wait: those that ask whether something has changed, in a
// repository where nothing just has.
type allowance struct {
	gap  time.Duration
	turn chan struct{}

	mu    sync.Mutex
	empty time.Time // a point has come in for each gap since
}

func newAllowance(speed int) *allowance {
	return &allowance{gap: pointGap / time.Duration(speed), turn: make(chan struct{}, 1)}
}

// spend runs up no debt, so that a burst of work never stops the polls after it.
// It returns how long it is until there is a point, if there was none.
func (a *allowance) spend(points int) (short time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	held := min(now.Sub(a.empty), reservePoints*a.gap)
	if held < a.gap {
		return a.gap - held
	}
	a.empty = now.Add(-max(held-time.Duration(points)*a.gap, 0))
	return 0
}

// wait takes a point, first come first served, or leaves once busy is closed.
func (a *allowance) wait(ctx context.Context, busy <-chan struct{}) error {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-busy:
		a.spend(1)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
	for short := a.spend(1); short > 0; short = a.spend(1) {
		select {
		case <-time.After(short):
		case <-busy:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// activity knows when a repository last had news.
type activity struct {
	mu   sync.Mutex
	last time.Time
	next chan struct{} // closed by the next news
}

func (a *activity) note() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.last = time.Now()
	if a.next != nil {
		close(a.next)
		a.next = nil
	}
}

// signal is closed already if there was news within span, and else by the next.
func (a *activity) signal(span time.Duration) <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.last) < span {
		now := make(chan struct{})
		close(now)
		return now
	}
	if a.next == nil {
		a.next = make(chan struct{})
	}
	return a.next
}

// Hurry says that something has changed, as a webhook does, so that the
// repository's reads go ahead of those of idle ones.
func (c *Client) Hurry() { c.transport.activity.note() }
