package orchestrator

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"sentinel/sources/webhook"
)

// listenForWebhooks lets GitHub ask for an early poll. It listens on every
// address, since GitHub must reach it.
func (sh *shift) listenForWebhooks(ctx context.Context) error {
	hook := sh.Config.Sentinel.Webhook
	if !hook.Enabled {
		return nil
	}
	listener, err := net.Listen("tcp", fmt.Sprintf(":%d", hook.Port))
	if err != nil {
		// Polls go on, so this costs only time.
		sh.engine.Log.Error("sentinel.webhook.port cannot be used", "error", err)
		return nil
	}
	sh.engine.Log.Info(fmt.Sprintf("listening for webhooks on port %d, at /webhook", listener.Addr().(*net.TCPAddr).Port))
	server := &http.Server{
		Handler:     webhook.Handler(hook.Secret, sh.poke),
		ReadTimeout: 15 * time.Second, WriteTimeout: 15 * time.Second, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	return server.Serve(listener)
}

// poke rings the named repository. A name that matches none may be a new one
// for any of them.
func (sh *shift) poke(name string) {
	for _, r := range sh.repos {
		if at := r.connected.Load(); at != nil && strings.EqualFold(at.Name, name) {
			at.client.Hurry()
			ring(r.due)
			return
		}
	}
	for _, r := range sh.repos {
		ring(r.due)
	}
}
