// Package dashboard serves the daemon's web page and its API, with /metrics and
// /healthz beside them. It holds no rule and no state of its own: it reads the
// engine when a browser asks, and does nothing while none does.
package dashboard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/metrics"
)

// Engine is what the dashboard needs of an orchestrator.Engine.
type Engine interface {
	Journal() journal.Journal
	Executor() dispatch.Executor
	Config() config.Config
	ConfigNote() string
	Halted() core.Trouble
	Changed() <-chan struct{}
	View(ctx context.Context, read func(*core.State)) error
	Diff(ctx context.Context, signal string) (string, error)
	Submit(ctx context.Context, in core.Input) error
}

// Board is one daemon's dashboard.
type Board struct {
	engine  Engine
	log     *slog.Logger
	listen  string
	keys    *keys
	metrics http.Handler

	// bound is closed once Serve has tried to listen. It then has set address or off.
	bound   chan struct{}
	address string
	off     error
}

// New returns a dashboard that is not yet listening. Call it before the engine
// runs, so that the metrics count every event.
func New(engine Engine, log *slog.Logger) *Board {
	return &Board{
		engine: engine, log: log, listen: engine.Config().Sentinel.Listen,
		keys: newKeys(), metrics: metrics.Handler(engine), bound: make(chan struct{}),
	}
}

// Serve answers until ctx ends. The daemon works without its dashboard, so a
// failure is logged and the result is always nil.
func (b *Board) Serve(ctx context.Context) error {
	listener := b.bind()
	if listener == nil {
		return nil
	}
	b.log.Info("the dashboard is at " + b.address + "; `sentinel dashboard` opens it")
	// Closing the server does not wait for its handlers, and they read the ledger.
	var answering sync.RWMutex
	defer answering.Lock()
	routes := b.routes(listener.Addr().(*net.TCPAddr).IP.IsLoopback())
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if answering.TryRLock() {
				defer answering.RUnlock()
				routes.ServeHTTP(w, r)
			}
		}),
		ReadTimeout: patience, WriteTimeout: 2 * patience, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    slog.NewLogLogger(b.log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		b.log.Error("the dashboard has stopped; work goes on", "error", err)
	}
	return nil
}

func (b *Board) bind() net.Listener {
	defer close(b.bound)
	if b.listen == "" {
		b.off = errors.New(`the dashboard is off; set sentinel.listen to "127.0.0.1:0", and restart sentinel`)
		return nil
	}
	listener, err := net.Listen("tcp", b.listen)
	if err != nil {
		b.off = fmt.Errorf("there is no dashboard: %w; change sentinel.listen or free the port, and restart sentinel", err)
		b.log.Error(b.off.Error())
		return nil
	}
	at := *listener.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	b.address = "http://" + at.String()
	return listener
}

// Address returns the dashboard's URL, or "" if there is none. It waits for
// Serve to begin.
func (b *Board) Address() string {
	<-b.bound
	return b.address
}

// Link returns a URL that signs one browser tab in, once, within five minutes.
func (b *Board) Link() (string, error) {
	if b.Address() == "" {
		return "", b.off
	}
	return b.address + "/#ticket=" + b.keys.issue(), nil
}
