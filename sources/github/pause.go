package github

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"sentinel/internal/timer"
)

const (
	// shortPause is the longest pause that a call sits out. During a longer one
	// it fails at once, so that the caller can say why nothing moves.
	shortPause = 15 * time.Second
	// blindPause is GitHub's advice for a limit that names no time.
	blindPause = time.Minute
	// maxPause is one whole quota window; a longer wait is a wrong header.
	maxPause = time.Hour + time.Minute
)

type limitError struct{ until time.Time }

func (e *limitError) Error() string {
	return fmt.Sprintf("GitHub's rate limit is reached; requests resume at %s", e.until.UTC().Format("15:04:05 UTC"))
}

// pause holds back every request, of any kind, once one has met a limit.
type pause struct {
	first time.Duration // blindPause, divided by the speed

	mu    sync.Mutex
	until time.Time
	blind time.Duration // the last pause of our own choosing, doubled while limits repeat
}

func (p *pause) end() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.until) {
		return p.until
	}
	return time.Time{}
}

func (p *pause) wait(ctx context.Context) error {
	for until := p.end(); !until.IsZero(); until = p.end() {
		if time.Until(until) > shortPause {
			return &limitError{until}
		}
		if err := timer.Sleep(ctx, time.Until(until)); err != nil {
			return err
		}
	}
	return nil
}

// observe starts a pause if r calls for one, and returns an error if r is
// itself a refusal. A reply that spends the last of the quota is still good.
func (p *pause) observe(r *reply, complaint string) error {
	wait, named := askedWait(r.header)
	refused := r.code == http.StatusTooManyRequests ||
		r.code == http.StatusForbidden && (named || mentions(complaint, "rate limit", "abuse")) ||
		r.code == http.StatusUnprocessableEntity && mentions(complaint, "too quickly") ||
		r.code == http.StatusOK && mentions(complaint, "rate_limit")

	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	paused := now.Before(p.until)
	switch {
	case named:
	case refused && !paused:
		p.blind = min(max(2*p.blind, p.first), maxPause)
		wait = p.blind
	case !paused:
		p.blind = 0
	}
	if end := now.Add(min(wait, maxPause)); end.After(p.until) {
		p.until = end
	}
	if refused {
		return &limitError{p.until}
	}
	return nil
}

// serverTime is what a reply's times are taken against, since our clock may be off.
func serverTime(h http.Header) time.Time {
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

// askedWait reads the wait that a reply names.
func askedWait(h http.Header) (wait time.Duration, named bool) {
	now := serverTime(h)
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return at.Sub(now), true
	}
	if reset, err := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64); err == nil && h.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Unix(reset, 0).Sub(now), time.Second), true
	}
	return 0, false
}
