// Package modelproxy keeps the model credential outside the sandbox. The agent
// gets a loopback address and a token that is worth nothing anywhere else; the
// proxy swaps it for the real one. It reads tokens and failures from the replies,
// and knows no provider.
package modelproxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxRequest is twice what the API accepts, so that its own refusal, which the
// agent understands, comes first.
const maxRequest = 64 << 20

// Proxy forwards one attempt's model calls.
type Proxy struct {
	credential Credential
	token      string
	address    string
	server     *http.Server
	transport  *http.Transport

	mu sync.Mutex
	// opening lasts for as long as the proxy stays open.
	opening context.Context
	shut    context.CancelFunc
	watcher Watcher
}

// Start returns a shut proxy on a free loopback port.
func Start(c Credential) (*Proxy, error) {
	transport, err := c.transport()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("model proxy: %w", err)
	}
	p := &Proxy{
		credential: c,
		token:      "sentinel-" + rand.Text(),
		address:    "http://" + listener.Addr().String(),
		transport:  transport,
	}
	p.opening, p.shut = context.WithCancel(context.Background())
	p.shut()
	p.server = &http.Server{Handler: http.HandlerFunc(p.serve), ReadHeaderTimeout: time.Minute, ErrorLog: silent()}
	go func() { _ = p.server.Serve(listener) }() // it ends with Close
	return p, nil
}

// Env returns the variables that send an agent's calls here. The token takes
// the real secret's variable, so that the agent speaks that kind's protocol.
func (p *Proxy) Env() []string {
	return []string{p.credential.api.BaseURL + "=" + p.address, p.credential.key.Variable + "=" + p.token}
}

// Open admits calls, under w's eye, until shut is called. That also cuts the
// calls under way.
func (p *Proxy) Open(w Watcher) (shut func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shut()
	p.opening, p.shut = context.WithCancel(context.Background())
	p.watcher = w
	return p.shut
}

// Close stops the proxy for good.
func (p *Proxy) Close() error {
	p.mu.Lock()
	p.shut()
	p.mu.Unlock()
	defer p.transport.CloseIdleConnections()
	return p.server.Close()
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	opening, watcher := p.opening, p.watcher
	p.mu.Unlock()
	key := p.credential.key
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get(key.Header)), []byte(key.Prefix+p.token)) != 1:
		refuse(w, http.StatusUnauthorized, "authentication_error", "this is not the attempt's token")
	case r.Method != http.MethodPost || !p.isInference(r.URL.EscapedPath()):
		refuse(w, http.StatusForbidden, "permission_error", "only inference calls are forwarded")
	case opening.Err() != nil:
		refuse(w, http.StatusForbidden, "permission_error", "model calls are closed while the work is verified")
	case r.ContentLength > maxRequest:
		refuse(w, http.StatusRequestEntityTooLarge, "request_too_large", fmt.Sprintf("the request is over %d MiB", maxRequest>>20))
	default:
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(opening, cancel)()
		if err := watcher.Admit(ctx); err != nil {
			refuse(w, http.StatusForbidden, "permission_error", err.Error())
			return
		}
		r = r.WithContext(ctx)
		r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
		// Otherwise the first byte of the reply closes the request's body under
		// the transport, which then drops the stream.
		_ = http.NewResponseController(w).EnableFullDuplex()
		forwarder(p.credential, p.transport, watcher).ServeHTTP(w, r)
	}
}

// isInference refuses escapes, which could hide a slash from a pattern's star.
func (p *Proxy) isInference(escaped string) bool {
	return !strings.Contains(escaped, "%") && slices.ContainsFunc(p.credential.api.Paths, func(pattern string) bool {
		matched, _ := path.Match(pattern, escaped)
		return matched
	})
}

// silent keeps net/http's remarks on broken connections out of the agent's pane.
func silent() *log.Logger { return slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) }
