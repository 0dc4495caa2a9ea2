package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v60/github"
	"golang.org/x/sync/semaphore"

	"sentinel/internal/timer"
)

const (
	// MaxReads is how many reads of one repository are in flight at once, so
	// that one that hangs leaves room for the others.
	MaxReads = 10

	maxTries   = 4
	retryDelay = 250 * time.Millisecond
)

// credential is what a request is signed with.
type credential interface {
	token(context.Context) (string, error)
	// rejected hears that GitHub answered 401 to token. It returns what to tell
	// the operator, and whether another token may do better.
	rejected(token string) (advice string, renewable bool)
}

type fixedToken string

func (t fixedToken) token(context.Context) (string, error) { return string(t), nil }

func (fixedToken) rejected(string) (string, bool) {
	return "the token is wrong, expired or revoked: set GH_TOKEN or run `gh auth login`, then restart sentinel", false
}

// transport is one repository's path to the API. It turns every failure into
// an error of its own before go-github sees the reply, because go-github
// misreads 429s and secondary limits, and takes an empty body for an empty list.
type transport struct {
	*gate
	credential credential
	ownReads   *semaphore.Weighted
	activity   activity
}

func newTransport(g *gate, c credential) *transport {
	return &transport{gate: g, credential: c, ownReads: semaphore.NewWeighted(MaxReads)}
}

func (t *transport) client(checkRedirect func(*http.Request, []*http.Request) error) *gh.Client {
	api := gh.NewClient(&http.Client{Transport: t, CheckRedirect: checkRedirect})
	api.BaseURL, api.UserAgent = t.base, "sentinel"
	return api
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !t.isAPI(req.URL) {
		return nil, fmt.Errorf("%s is not the GitHub API's host, so nothing was sent", req.URL.Host)
	}
	for try, renewed := 1, false; ; try++ {
		token, err := t.credential.token(req.Context())
		if err != nil {
			return nil, err
		}
		r, err := t.attempt(req, token)
		if err == nil {
			return r.response(req), nil
		}
		if e, ok := errors.AsType[*statusError](err); ok && e.code == http.StatusUnauthorized {
			var renewable bool
			if e.advice, renewable = t.credential.rejected(token); renewable && !renewed {
				renewed = true
				continue
			}
		}
		if try >= maxTries || !t.repeatable(req, err) {
			return nil, err
		}
		if err := timer.Sleep(req.Context(), retryDelay<<(try-1)/t.speed); err != nil {
			return nil, err
		}
	}
}

// repeatable reports whether sending req again is harmless and may help. A
// write that failed in any way but a rate limit may have been carried out.
func (t *transport) repeatable(req *http.Request, err error) bool {
	if limit, ok := errors.AsType[*limitError](err); ok {
		return time.Until(limit.until) <= shortPause
	}
	code := status(err)
	return t.isRead(req) && (code == 0 || code >= 500 && code != http.StatusNotImplemented)
}

// attempt waits for its turn and sends req once.
func (t *transport) attempt(req *http.Request, token string) (*reply, error) {
	cached := t.cache.find(req)
	done, err := t.await(req, cached != nil || req.Header.Get("If-None-Match") != "")
	if err != nil {
		return nil, err
	}
	defer done()

	r, err := t.send(req, token, cached)
	if err != nil {
		return nil, err
	}
	message := r.complaint(t.mask)
	if err := t.pause.observe(r, message); err != nil {
		return nil, err
	}
	switch {
	case r.code >= 400:
		return nil, &statusError{code: r.code, message: message}
	case r.code == http.StatusNotModified && cached != nil:
		return cached.replayed(), nil
	case r.code == http.StatusOK && !isLog(req) && r.hollow():
		return nil, errors.New("GitHub's reply was empty or cut short")
	case r.code < 300:
		t.activity.note()
	}
	t.cache.keep(req, r)
	return r, nil
}

// await returns when req may be sent, with what to call once it is answered.
func (t *transport) await(req *http.Request, conditional bool) (done func(), err error) {
	ctx := req.Context()
	if !t.isRead(req) {
		t.idle.spend(writePoints)
		return t.writes.answered, t.writes.wait(ctx, t.pause.wait)
	}
	if !conditional {
		t.idle.spend(1)
	} else if err := t.idle.wait(ctx, t.activity.signal(busyFor/t.speed)); err != nil {
		return nil, err
	}
	if err := t.ownReads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := t.reads.Acquire(ctx, 1); err != nil {
		t.ownReads.Release(1)
		return nil, err
	}
	done = func() {
		t.reads.Release(1)
		t.ownReads.Release(1)
	}
	if err := t.pause.wait(ctx); err != nil {
		done()
		return nil, err
	}
	return done, nil
}
