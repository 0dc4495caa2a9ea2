package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/internal/git"
	"sentinel/orchestrator/core"
	"sentinel/sources/github"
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

// site is a repository that GitHub has confirmed.
type site struct {
	core.Repository
	repo          *repo
	defaultBranch string
	// origin is the address for git.
	origin string
	client *github.Client
	mirror *mirror.Mirror
	claims *claim.Claims
	// resolved is when the address was looked up, and checked when the rest was.
	resolved, checked time.Time
	// caveats are told once.
	caveats *sync.Once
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
	return r.engine.loop.visit(ctx, func(time.Time) { r.engine.loop.setRules(r.engine.shift.Load().rules()) })
}

// connect's errors are never permanent.
func (r *repo) connect(ctx context.Context) (*site, error) {
	return r.confirm(ctx, func(*site) bool { return true })
}

// reconnect is connect, but asks again once what is known is past its time.
func (r *repo) reconnect(ctx context.Context) (*site, error) {
	ttl := r.Config.External
	return r.confirm(ctx, func(s *site) bool { return time.Since(s.checked) < ttl.CacheTTL && time.Since(s.resolved) < ttl.URLTTL })
}

func (r *repo) confirm(ctx context.Context, good func(*site) bool) (*site, error) {
	if s := r.connected.Load(); s != nil && good(s) {
		return s, nil
	}
	r.connecting.Lock()
	defer r.connecting.Unlock()
	old := r.connected.Load()
	if old != nil && good(old) {
		return old, nil
	}
	s, err := r.dial(ctx, *cmp.Or(old, &site{repo: r}))
	if err != nil {
		return nil, passing{err}
	}
	if r.connected.Store(s); old == nil || old.ID != s.ID {
		// Once stored, the site is never announced again, so ctx must not cut this off.
		err = r.announce(r.engine.running)
	}
	return s, err
}

// dial brings a site, which may be a new one, up to date.
func (r *repo) dial(ctx context.Context, s site) (_ *site, err error) {
	old := s
	if s.checked = time.Now(); s.client == nil || time.Since(s.resolved) >= r.Config.External.URLTTL {
		if s.client, err = r.Client(r.Address); err != nil {
			return nil, err
		}
		s.resolved = s.checked
	}
	// With one repository and no work to keep, the operator would rather hear now.
	alone := len(r.repos) == 1
	found, err := s.client.Repository(ctx)
	if err != nil {
		if alone && r.bound == nil && old.client == nil && github.Denied(err) {
			r.engine.stop(err)
		}
		return nil, err
	}
	s.Repository, s.defaultBranch = core.Repository{ID: found.ID, Name: found.FullName, CloneURL: found.CloneURL}, found.DefaultBranch
	host, _ := os.Hostname()
	owner := fmt.Sprintf("%s/%s", host, strings.ToLower(rand.Text()[:8]))
	if err := r.submit(ctx, core.Connected{Address: r.Address, Repo: s.Repository, Owner: owner}); err != nil {
		if alone && ctx.Err() == nil {
			r.engine.stop(err)
		}
		return nil, err
	}
	if s.client == old.client && s.Repository == old.Repository {
		return &s, nil
	}
	if err := r.read(ctx, func(state *core.State, _ core.Rules, _ time.Time) { owner = state.Global.Owner }); err != nil {
		return nil, err
	}
	var tracker string
	s.origin, tracker = r.gitAddresses(r.Address, s.CloneURL)
	if s.mirror, err = r.openMirror(s.ID, s.origin, s.client); err != nil {
		return nil, err
	}
	s.claims, s.caveats = claim.New(s.mirror, tracker, owner), new(sync.Once)
	return &s, nil
}

// gitAddresses returns where code and claims go. A bare owner/name takes
// GitHub's own address; anything else is used as the operator gave it.
func (p *Project) gitAddresses(address, cloneURL string) (code, claims string) {
	switch {
	case address == "":
		return p.origin, p.tracker
	case git.IsPath(address) && !filepath.IsAbs(address) && !strings.HasPrefix(address, ".") && cloneURL != "":
		address = cloneURL
	}
	return address, address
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
	if err != nil {
		err = passing{fmt.Errorf("the settings on the default branch of %s: %w", at.Name, err)}
	}
	r.loaded.Store(s)
	return s, errors.Join(err, r.announce(r.engine.running))
}
