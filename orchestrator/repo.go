package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"sentinel/internal/config"
	"sentinel/orchestrator/core"
)

// repo is one served repository. It connects on first need, so that an engine
// starts, and collects its agents, while GitHub is down. Nothing is written
// there before GitHub has confirmed which repository it is.
type repo struct {
	*shift
	config.Repo
	// bound is what the ledger knew when the shift began.
	bound *core.Repository
	// due rings for a poll.
	due chan struct{}
	// polled is when the last poll that got an answer began.
	polled atomic.Pointer[time.Time]

	connecting, loading sync.Mutex
	connected           atomic.Pointer[site]
	loaded              atomic.Pointer[settings]
}

func newRepo(sh *shift, served config.Repo, g core.Global) *repo {
	r := &repo{shift: sh, Repo: served, due: make(chan struct{}, 1)}
	if bound, ok := g.Repos[served.Address]; ok {
		r.bound = &bound
	}
	if served.Address == "" {
		r.loaded.Store(sh.own)
	}
	return r
}

func (r *repo) id() (id int64, bound bool) {
	if s := r.connected.Load(); s != nil {
		return s.ID, true
	}
	if r.bound != nil {
		return r.bound.ID, true
	}
	return 0, false
}

func (r *repo) rules() core.RepoRules {
	rules := core.RepoRules{Slots: r.MaxConcurrent}
	if s := r.loaded.Load(); s != nil {
		rules.Playbook = s.playbook
	}
	return rules
}

// announce gives the loop the repository's rules as they now are.
func (r *repo) announce(ctx context.Context) error {
	return r.engine.loop.adjust(ctx, func() { r.engine.loop.setRules(r.engine.shift.Load().rules()) })
}

// settings returns what governs the repository's runs. Those of another
// repository than the checkout's are read again once past their time.
func (r *repo) settings(ctx context.Context) (*settings, error) {
	r.loading.Lock()
	defer r.loading.Unlock()
	if s := r.loaded.Load(); r.Address == "" || s != nil && time.Since(s.read) < r.Config.External.CacheTTL {
		return s, nil
	}
	at, err := r.connect(ctx)
	if err != nil {
		return nil, err
	}
	s, err := readRemoteSettings(ctx, at.mirror, r.Config)
	if ctx.Err() != nil {
		return nil, ctx.Err() // one caller's end says nothing of the settings
	}
	if err != nil {
		err = passing{fmt.Errorf("the settings on the default branch of %s: %w", at.Name, err)}
	}
	r.loaded.Store(s)
	return s, errors.Join(err, r.announce(r.engine.running))
}
