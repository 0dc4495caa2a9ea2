package orchestrator

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"sentinel/dispatch/claim"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/sources"
	"sentinel/sources/github"
)

// hub connects to GitHub on first need, so that an engine starts, and collects
// its agents, while GitHub is down. Nothing is written there before the
// repository is known to be the ledger's.
type hub struct {
	engine     *Engine
	connecting singleflight.Group
	connected  atomic.Pointer[connection]
}

type connection struct {
	github.Repository
	claims *claim.Claims
}

func (h *hub) connect(ctx context.Context) (*connection, error) {
	if c := h.connected.Load(); c != nil {
		return c, nil
	}
	if _, err, _ := h.connecting.Do("", func() (any, error) { return nil, h.dial(ctx) }); err != nil {
		return nil, passing{err}
	}
	return h.connected.Load(), nil
}

func (h *hub) dial(ctx context.Context) error {
	e := h.engine
	if e.client == nil {
		return e.noGitHub
	}
	repo, err := e.client.Repository(ctx)
	if err != nil {
		// A ledger that has met the repository has work that must not be dropped.
		if state, _ := e.journal.Load(); github.Denied(err) && state != nil && state.Global.Repo.Name == "" {
			e.stop(err)
		}
		return err
	}
	host, _ := os.Hostname()
	owner := fmt.Sprintf("%s/%s", host, strings.ToLower(rand.Text()[:8]))
	if err := e.loop.submit(ctx, core.Connected{Repo: core.Repository{ID: repo.ID, Name: repo.FullName}, Owner: owner}); err != nil {
		if ctx.Err() == nil {
			e.stop(err)
		}
		return err
	}
	if err := e.loop.visit(ctx, func(time.Time) { owner = e.loop.state.Global.Owner }); err != nil {
		return err
	}
	h.connected.CompareAndSwap(nil, &connection{Repository: repo, claims: claim.New(e.mirror, e.tracker, owner)})
	return nil
}

// describe makes an error fit for the ledger and the terminal.
func (p *Project) describe(err error) string {
	return text.Cut(text.Line(p.redactor.String(err.Error())), 1000)
}

// masked returns a trigger that may be stored.
func (p *Project) masked(t sources.Trigger) sources.Trigger {
	t.Title, t.Body = p.redactor.String(t.Title), p.redactor.String(t.Body)
	comments := t.Comments
	t.Comments = nil
	for _, c := range comments {
		t.Comments = append(t.Comments, sources.Comment{Author: c.Author, Body: p.redactor.String(c.Body)})
	}
	return t
}
