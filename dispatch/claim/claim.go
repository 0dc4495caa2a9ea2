// Package claim keeps two sentinels on one repository from working the same
// signal. A claim is a ref under refs/sentinel/ on a remote that both can push
// to, changed only by compare-and-swap. Keys and rounds are opaque here, and
// nothing is stored locally.
package claim

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"sentinel/dispatch/mirror"
)

// stalePeriod is how long a claim outlasts its holder's deadline or cooldown.
const stalePeriod = 15 * time.Minute

// Want asks for a claim.
type Want struct {
	// Round orders the rounds of a key: a later one has a larger number.
	Round int64
	// Expires is when the claim turns stale: one period after the deadline.
	Expires time.Time
	// StealAfter takes over another's claim that many periods after its deadline,
	// so 1 does as soon as it is stale. Zero never does.
	StealAfter int
	// Period is zero for stalePeriod.
	Period time.Duration
	// Again is when more work on this round was asked for. It takes a finished
	// round, unless that already answered the same request or a later one.
	Again time.Time
	// Force takes over another's claim, stale or not.
	Force bool
}

func (w Want) steals(expires, now time.Time) bool {
	return w.StealAfter > 0 && now.After(expires) && int(now.Sub(expires)/cmp.Or(w.Period, stalePeriod)) >= w.StealAfter-1
}

// State says whose a claim is.
type State string

const (
	Mine State = "mine"
	// Held means by another sentinel.
	Held State = "held"
	// Finished means that this round, or a later one, has ended.
	Finished State = "finished"
)

// Result is the remote's answer at some instant during the call.
type Result struct {
	State State
	// Holder holds the claim, or finished the round.
	Holder  string
	Expires time.Time
	Outcome string
}

// Claims is one sentinel's access to the claims on a remote. Concurrent calls
// share a push.
type Claims struct {
	mirror         *mirror.Mirror
	address, owner string

	mu      sync.Mutex
	queue   []*request
	serving bool
	// held is the last known version of each claim of ours, by ref, which saves
	// a renewal its read. Only the serving goroutine uses it.
	held map[string]version
}

// New returns the claims on the remote at address. Owner must differ between
// sentinels and stay the same across restarts.
func New(m *mirror.Mirror, address, owner string) *Claims {
	return &Claims{mirror: m, address: address, owner: owner, held: map[string]version{}}
}

// Take takes a claim, or renews it and so confirms that it is still ours. After
// an error the claim may be ours or not; calling again settles it.
func (c *Claims) Take(ctx context.Context, key string, w Want) (Result, error) {
	if w.Expires.IsZero() {
		return Result{}, fmt.Errorf("claim %s: it needs an expiry", key)
	}
	return c.submit(ctx, key, func(r record) (Result, *record) { return r.take(c.owner, w, time.Now()) })
}

// Finish gives up a claim and records how its round ended, so that no sentinel
// runs it again. A claim that another has taken over is left to them.
func (c *Claims) Finish(ctx context.Context, key string, round int64, outcome string) error {
	_, err := c.submit(ctx, key, func(r record) (Result, *record) { return Result{}, r.finish(c.owner, round, outcome) })
	return err
}
