// Package modelproxy keeps the model credential outside the sandbox. The agent
// gets a loopback address and a token that is worth nothing anywhere else; the
// proxy swaps it for the real one. It knows nothing of what the calls say.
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
	"slices"
	"sync"
	"time"
)

// maxRequest is twice what the API accepts, so that its own refusal, which the
// agent understands, comes first.
const maxRequest = 64 << 20

var inferencePaths = []string{"/v1/messages", "/v1/messages/count_tokens"}

// Proxy forwards one attempt's model calls.
type Proxy struct {
	credential Credential
	token      string
	address    string
	server     *http.Server
	transport  *http.Transport
	forward    http.Handler

	mu sync.Mutex
	// opening lasts for as long as the proxy stays open.
	opening context.Context
	shut    context.CancelFunc
}

// Start returns an open proxy on a free loopback port.
func Start(c Credential) (*Proxy, error) {
	upstream, err := c.check()
	if err != nil {
		return nil, err
	}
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
		forward:    forwarder(c, upstream, transport),
	}
	p.opening, p.shut = context.WithCancel(context.Background())
	p.server = &http.Server{Handler: http.HandlerFunc(p.serve), ReadHeaderTimeout: time.Minute, ErrorLog: silent()}
	go func() { _ = p.server.Serve(listener) }() // it ends with Close
	return p, nil
}

// Env returns the variables that send an agent's calls here. The token takes
// the real secret's variable, so that the agent speaks that kind's protocol.
func (p *Proxy) Env() []string {
	return []string{baseURL + "=" + p.address, p.credential.Variable + "=" + p.token}
}

// SetOpen admits calls or refuses them. Closing also cuts the calls under way.
func (p *Proxy) SetOpen(open bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !open {
		p.shut()
	} else if p.opening.Err() != nil {
		p.opening, p.shut = context.WithCancel(context.Background())
	}
}

// Close stops the proxy for good.
func (p *Proxy) Close() error {
	p.SetOpen(false)
	defer p.transport.CloseIdleConnections()
	return p.server.Close()
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	opening := p.opening
	p.mu.Unlock()
	name, want := p.credential.header(p.token)
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get(name)), []byte(want)) != 1:
		refuse(w, http.StatusUnauthorized, "authentication_error", "this is not the attempt's token")
	case r.Method != http.MethodPost || !slices.Contains(inferencePaths, r.URL.EscapedPath()):
		refuse(w, http.StatusForbidden, "permission_error", "only inference calls are forwarded")
	case opening.Err() != nil:
		refuse(w, http.StatusForbidden, "permission_error", "model calls are closed while the work is verified")
	case r.ContentLength > maxRequest:
		refuse(w, http.StatusRequestEntityTooLarge, "request_too_large", fmt.Sprintf("the request is over %d MiB", maxRequest>>20))
	default:
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(opening, cancel)()
		r = r.WithContext(ctx)
		r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
		// Otherwise the first byte of the reply closes the request's body under
		// the transport, which then drops the stream.
		_ = http.NewResponseController(w).EnableFullDuplex()
		p.forward.ServeHTTP(w, r)
	}
}

// silent keeps net/http's remarks on broken connections out of the agent's pane.
func silent() *log.Logger { return slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) }
