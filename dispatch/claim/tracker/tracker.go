// Package tracker keeps claims on a remote that every sentinel can push to.
// Each is a ref under refs/sentinel/, changed only by compare-and-swap. Keys are
// opaque here, and nothing is stored locally.
package tracker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/mirror"
)

// Tracker is one sentinel's access to the claims on a remote. Concurrent calls
// share a push.
type Tracker struct {
	mirror         *mirror.Mirror
	address, owner string

	mu      sync.Mutex
	queue   []*request
	serving bool
	// held is the last known version of each claim of ours, by ref, which saves
	// a renewal its read. Only the serving goroutine uses it.
	held map[string]version
}

// New returns the tracker at address. Owner must differ between sentinels and
// stay the same across restarts.
func New(m *mirror.Mirror, address, owner string) *Tracker {
	return &Tracker{mirror: m, address: address, owner: owner, held: map[string]version{}}
}

// Take takes a claim, or renews it and so confirms that it is still ours. The
// result is the remote's at some instant during the call. After an error the
// claim may be ours or not; calling again settles it.
func (t *Tracker) Take(ctx context.Context, key string, w claim.Want) (claim.Result, error) {
	return t.submit(ctx, key, func(r claim.Record) (claim.Result, *claim.Record) { return r.Take(t.owner, w, time.Now()) })
}

// Finish gives up a claim and records how its work ended, so that no sentinel
// does it again. A claim that another has taken over is left to them.
func (t *Tracker) Finish(ctx context.Context, key string, e claim.Ending) error {
	_, err := t.submit(ctx, key, func(r claim.Record) (claim.Result, *claim.Record) { return claim.Result{}, r.Finish(t.owner, e) })
	return err
}

// refName returns the ref for a key. Like labels, keys ignore letter case.
func refName(key string) string {
	key = strings.ToLower(key)
	words := strings.FieldsFunc(key, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return fmt.Sprintf("refs/sentinel/claims/%.60s-%.6x", strings.Join(words, "-"), sha256.Sum256([]byte(key)))
}
