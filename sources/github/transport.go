package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"sentinel/internal/redact"
)

const (
	// MaxReads is how many reads are in flight at once. GitHub allows 100.
	MaxReads = 10

	maxTries       = 4
	retryDelay     = 250 * time.Millisecond
	requestTimeout = 30 * time.Second
	// minTimeout keeps a high Speed from cutting off healthy requests.
	minTimeout    = 5 * time.Second
	maxReplyBytes = 64 << 20
)

// transport is the one path to the API. It turns every failure into an error
// of its own before go-github sees the reply, because go-github misreads 429s
// and secondary limits, and takes an empty body for an empty list.
type transport struct {
	base    *url.URL
	graphQL *url.URL
	token   string
	secrets *redact.Redactor
	next    http.RoundTripper
	speed   time.Duration
	timeout time.Duration

	reads  *semaphore.Weighted
	writes *pacer
	pause  pause
	cache  replyCache
}

func newTransport(base *url.URL, token string, speed int) *transport {
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.MaxIdleConnsPerHost = 2 * MaxReads
	// Without pings, a connection that died in a laptop's sleep is reused for minutes.
	next.HTTP2 = &http.HTTP2Config{SendPingTimeout: requestTimeout / 2}
	graphQL := base.JoinPath("graphql")
	if strings.HasSuffix(base.Path, "/api/v3/") {
		graphQL = base.JoinPath("../graphql")
	}
	return &transport{
		base: base, graphQL: graphQL, token: token, secrets: redact.New(token), next: next,
		speed:   time.Duration(speed),
		timeout: max(requestTimeout/time.Duration(speed), minTimeout),
		reads:   semaphore.NewWeighted(MaxReads),
		writes:  newPacer(speed),
		pause:   pause{first: blindPause / time.Duration(speed)},
	}
}

func (t *transport) isAPI(u *url.URL) bool {
	return u.Scheme == t.base.Scheme && strings.EqualFold(u.Host, t.base.Host)
}

// isRead counts GraphQL as reading, since sentinel sends no mutations.
func (t *transport) isRead(req *http.Request) bool {
	return req.Method == http.MethodGet || req.URL.Path == t.graphQL.Path
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !t.isAPI(req.URL) {
		return nil, fmt.Errorf("%s is not the GitHub API's host, so nothing was sent", req.URL.Host)
	}
	for try := 1; ; try++ {
		r, err := t.attempt(req)
		if err == nil {
			return r.response(req), nil
		}
		if try == maxTries || !t.repeatable(req, err) {
			return nil, err
		}
		if err := sleep(req.Context(), retryDelay<<(try-1)/t.speed); err != nil {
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
func (t *transport) attempt(req *http.Request) (*reply, error) {
	ctx := req.Context()
	if t.isRead(req) {
		if err := t.reads.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer t.reads.Release(1)
		if err := t.pause.wait(ctx); err != nil {
			return nil, err
		}
	} else {
		if err := t.writes.wait(ctx, t.pause.wait); err != nil {
			return nil, err
		}
		defer t.writes.answered()
	}

	cached := t.cache.find(req)
	r, err := t.send(req, cached)
	if err != nil {
		return nil, err
	}
	message := r.complaint(t.secrets)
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
	}
	t.cache.keep(req, r)
	return r, nil
}

func (t *transport) send(req *http.Request, cached *reply) (*reply, error) {
	ctx, cancel := context.WithTimeoutCause(req.Context(), t.timeout, fmt.Errorf("no answer within %s", t.timeout))
	defer cancel()
	out := req.Clone(ctx)
	out.Header.Set("Authorization", "Bearer "+t.token)
	if cached != nil {
		out.Header.Set("If-None-Match", cached.header.Get("ETag"))
	}
	if req.GetBody != nil {
		body, err := req.GetBody()
		if err != nil {
			return nil, err
		}
		out.Body = body
	}
	resp, err := t.next.RoundTrip(out)
	if err != nil {
		return nil, t.unreachable(req, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	if err != nil {
		return nil, t.unreachable(req, err)
	}
	return &reply{code: resp.StatusCode, header: resp.Header, body: body}, nil
}

// unreachable keeps only the text of err, which can quote what a server sent.
func (t *transport) unreachable(req *http.Request, err error) error {
	if req.Context().Err() != nil {
		return req.Context().Err()
	}
	return fmt.Errorf("the connection to %s failed: %s", t.base.Host, t.secrets.String(err.Error()))
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
