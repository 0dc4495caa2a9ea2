package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sentinel/dispatch/claim/tracker"
	"sentinel/dispatch/mirror"
	"sentinel/internal/git"
	"sentinel/orchestrator/core"
	"sentinel/sources/github"
)

// site is a repository that GitHub has confirmed.
type site struct {
	core.Repository
	repo          *repo
	defaultBranch string
	// origin is the address for git.
	origin string
	client *github.Client
	mirror *mirror.Mirror
	claims *tracker.Tracker
	// resolved is when the address was looked up, and checked when the rest was.
	resolved, checked time.Time
	// caveats are told once.
	caveats *sync.Once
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
	// A bad edit or a kickoff must not end an engine that has other work.
	alone := len(r.repos) == 1 && !r.reloaded && r.engine.Mode != ByHand
	found, err := s.client.Repository(ctx)
	if err != nil {
		if alone && r.bound == nil && old.client == nil && github.Denied(err) {
			r.engine.stop(err)
		}
		return nil, err
	}
	s.Repository, s.defaultBranch = coreRepository(s.client, found), found.DefaultBranch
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
	if err := r.read(ctx, func(state *core.State, _ core.Rules) { owner = state.Global.Owner }); err != nil {
		return nil, err
	}
	var claims string
	s.origin, claims = r.gitAddresses(r.Address, s.CloneURL)
	if s.mirror, err = r.openMirror(s.ID, s.origin, s.client); err != nil {
		return nil, err
	}
	s.claims, s.caveats = tracker.New(s.mirror, claims, owner), new(sync.Once)
	return &s, nil
}

// coreRepository numbers by its name a repository for which the server gives no
// ID, or all such would share their signals and a mirror.
func coreRepository(client *github.Client, found github.Repository) core.Repository {
	repo := core.Repository{ID: found.ID, Name: cmp.Or(found.FullName, client.Name()), CloneURL: found.CloneURL}
	if repo.ID <= 0 {
		sum := sha256.Sum256([]byte(strings.ToLower(repo.Name)))
		repo.ID = int64(1<<52 | binary.BigEndian.Uint64(sum[:])>>12) // above GitHub's own, and exact in JavaScript
	}
	return repo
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
