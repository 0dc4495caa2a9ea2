package claim

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// format is the version of record that this program reads and writes.
const format = 1

// record is the message of the commit that a claim's ref points to. The zero
// record stands for a ref that does not exist.
type record struct {
	Format int    `json:"format"`
	Key    string `json:"key"`
	Owner  string `json:"owner"`
	// Nonce makes every write a different commit: two pushes of the same commit
	// would both succeed.
	Nonce string `json:"nonce"`
	Round int64  `json:"round"`
	// Expires is zero when nobody holds the claim.
	Expires time.Time `json:"expires,omitzero"`
	// Again is the latest request for more work that a holder has taken up.
	Again time.Time `json:"again,omitzero"`
	// Finished is the newest round that ended. Later holders carry it along.
	Finished *finish `json:"finished,omitempty"`
}

type finish struct {
	Round   int64     `json:"round"`
	Again   time.Time `json:"again,omitzero"`
	Owner   string    `json:"owner"`
	Outcome string    `json:"outcome"`
}

func (r record) held() bool { return !r.Expires.IsZero() }

// take returns the answer to w, and the record that must first replace r, if any.
func (r record) take(me string, w Want, now time.Time) (Result, *record) {
	mine := r.held() && r.Owner == me
	if f := r.Finished; !mine && f != nil && (f.Round > w.Round || f.Round == w.Round && !w.Again.After(f.Again)) {
		return Result{State: Finished, Holder: f.Owner, Outcome: f.Outcome}, nil
	}
	if r.held() && !mine && !w.Force && !w.steals(r.Expires, now) {
		return Result{State: Held, Holder: r.Owner, Expires: r.Expires}, nil
	}
	if w.Again.After(r.Again) || w.Round > r.Round {
		r.Again = w.Again.UTC()
	}
	r.Owner, r.Round, r.Expires = me, w.Round, w.Expires.UTC()
	return Result{State: Mine, Holder: me, Expires: w.Expires}, &r
}

// finish returns the record that says a round has ended, or nil if there is
// nothing to say: it is known already, or another sentinel has taken over.
func (r record) finish(me string, round int64, outcome string) *record {
	known := r.Finished != nil && r.Finished.Round >= round
	if r.held() && r.Owner != me || !r.held() && known {
		return nil
	}
	if r.Finished == nil || r.Finished.Round <= round {
		r.Finished = &finish{Round: round, Again: r.Again, Owner: me, Outcome: outcome}
	}
	// A later round that has begun meanwhile keeps its claim.
	if !r.held() || r.Round <= round {
		r.Owner, r.Round, r.Expires = me, round, time.Time{}
	}
	return &r
}

// refName returns the ref for a key. Like labels, keys ignore letter case.
func refName(key string) string {
	key = strings.ToLower(key)
	words := strings.FieldsFunc(key, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return fmt.Sprintf("refs/sentinel/claims/%.60s-%.6x", strings.Join(words, "-"), sha256.Sum256([]byte(key)))
}
