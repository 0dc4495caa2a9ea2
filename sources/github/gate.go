package github

import (
	"context"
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
	// maxAccountReads is how many reads of all repositories are in flight at
	// once. GitHub allows 100.
	maxAccountReads = 6 * MaxReads

	requestTimeout = 30 * time.Second
	// minTimeout keeps a high Speed from cutting off healthy requests.
	minTimeout    = 5 * time.Second
	maxReplyBytes = 64 << 20
)

// gate is what all of an account's requests pass through.
type gate struct {
	base    *url.URL
	graphQL *url.URL
	secrets func() []string
	next    http.RoundTripper
	speed   time.Duration
	timeout time.Duration

	reads  *semaphore.Weighted
	idle   *allowance
	writes *pacer
	pause  pause
	cache  replyCache
}

func newGate(base *url.URL, speed int, secrets func() []string) *gate {
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.MaxIdleConnsPerHost = 2 * MaxReads
	// Without pings, a connection that died in a laptop's sleep is reused for minutes.
	next.HTTP2 = &http.HTTP2Config{SendPingTimeout: requestTimeout / 2}
	graphQL := base.JoinPath("graphql")
	if strings.HasSuffix(base.Path, "/api/v3/") {
		graphQL = base.JoinPath("../graphql")
	}
	return &gate{
		base: base, graphQL: graphQL, secrets: secrets, next: next,
		speed:   time.Duration(speed),
		timeout: max(requestTimeout/time.Duration(speed), minTimeout),
		reads:   semaphore.NewWeighted(maxAccountReads),
		idle:    newAllowance(speed),
		writes:  newPacer(speed),
		pause:   pause{first: blindPause / time.Duration(speed)},
	}
}

func (g *gate) isAPI(u *url.URL) bool {
	return u.Scheme == g.base.Scheme && strings.EqualFold(u.Host, g.base.Host)
}

// isRead counts GraphQL as reading, since sentinel sends no mutations, and so
// an app's request for a token, which creates no content.
func (g *gate) isRead(req *http.Request) bool {
	return req.Method == http.MethodGet || req.URL.Path == g.graphQL.Path || strings.HasSuffix(req.URL.Path, "/access_tokens")
}

func (g *gate) mask(s string) string { return redact.New(g.secrets()...).String(s) }

func (g *gate) send(req *http.Request, token string, cached *reply) (*reply, error) {
	ctx, cancel := context.WithTimeoutCause(req.Context(), g.timeout, fmt.Errorf("no answer within %s", g.timeout))
	defer cancel()
	out := req.Clone(ctx)
	out.Header.Set("Authorization", "Bearer "+token)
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
	resp, err := g.next.RoundTrip(out)
	if err != nil {
		return nil, g.unreachable(req, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	if err != nil {
		return nil, g.unreachable(req, err)
	}
	return &reply{code: resp.StatusCode, header: resp.Header, body: body}, nil
}

// unreachable keeps only the text of err, which can quote what a server sent.
func (g *gate) unreachable(req *http.Request, err error) error {
	if req.Context().Err() != nil {
		return req.Context().Err()
	}
	return fmt.Errorf("the connection to %s failed: %s", g.base.Host, g.mask(err.Error()))
}
