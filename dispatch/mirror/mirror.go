// Package mirror owns sentinel's bare copy of the repository, and is the only
// way by which an agent's work reaches a remote: it checks a proposed commit,
// signs its own commit of the same tree, and pushes that to a sentinel/ branch.
// It knows nothing of issues, pull requests or the ledger. Every operation may
// be repeated, also after a crash in the middle of it.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sentinel/internal/config"
	"sentinel/internal/git"
	"sentinel/internal/redact"
)

// Options configure a mirror.
type Options struct {
	Dir string
	// Origin is the remote's address, from OriginURL. It may be empty if work
	// only comes from Import and leaves by Deliver.
	Origin string
	// Checkout is the operator's, whose settings for reaching remotes apply.
	Checkout string
	// Token goes only to the GitHub site that serves API. Empty API means github.com.
	Token func(context.Context) (string, error) `json:"-"`
	API   string
	// Patience is how long a remote may stay silent. Zero means a minute.
	Patience time.Duration

	Signing config.Signing
	// KeyFile is sentinel's own signing key, made on first need.
	KeyFile string
	Secrets *redact.Redactor
}

// Mirror is safe for concurrent use, also by several processes.
type Mirror struct {
	dir     string
	repo    git.Repo
	access  git.Access
	address string
	secrets *redact.Redactor
	keys    *keyring

	remotes sync.Map // address → *git.Remote
	view    atomic.Pointer[view]
	fetches fetches
}

// Open returns the mirror at o.Dir, and creates it if need be. It uses no network.
func Open(o Options) (*Mirror, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	if o.Origin != "" && git.IsPath(o.Origin) && !filepath.IsAbs(o.Origin) {
		if o.Origin, err = filepath.Abs(filepath.Join(o.Checkout, o.Origin)); err != nil {
			return nil, err
		}
	}
	keys, err := openKeyring(o.Signing, o.KeyFile)
	if err != nil {
		return nil, err
	}
	m := &Mirror{
		dir: dir, repo: git.Bare(dir), address: o.Origin, secrets: o.Secrets, keys: keys,
		access:  git.Access{Checkout: o.Checkout, Token: o.Token, Site: site(o.API), Patience: o.Patience},
		fetches: fetches{turn: make(chan struct{}, 1)},
	}
	if err := m.create(); err != nil {
		return nil, fmt.Errorf("creating the mirror: %w", err)
	}
	v, err := m.read()
	m.view.Store(v)
	return m, err
}

// create writes whatever part of an empty repository is missing.
func (m *Mirror) create() error {
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return err
	}
	layout := git.NewLayout()
	// Git waits for a live holder of a lock before writeRefs takes it for stale.
	layout["config"] += "[core]\n\tfsync = committed\n\tfsyncMethod = batch\n\tfilesRefLockTimeout = 1000\n"
	for name, content := range layout {
		found, err := os.ReadFile(filepath.Join(m.dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if string(found) == content {
			delete(layout, name)
		}
	}
	return layout.Write(m.dir, ".")
}

// site returns where git traffic goes for a GitHub API's base URL.
func site(api string) string {
	u, err := url.Parse(api)
	if err != nil || u.Host == "" {
		return "https://github.com"
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":443")
	if host == "api.github.com" || strings.HasSuffix(host, ".ghe.com") {
		host = strings.TrimPrefix(host, "api.")
	}
	return u.Scheme + "://" + host
}

// Dir returns the mirror's absolute path.
func (m *Mirror) Dir() string { return m.dir }

// Remote returns the remote at address, reached with the mirror's credentials.
func (m *Mirror) Remote(ctx context.Context, address string) (*git.Remote, error) {
	if address == "" {
		return nil, errors.New("the repository has no remote; add one with git remote add origin URL")
	}
	if known, ok := m.remotes.Load(address); ok {
		return known.(*git.Remote), nil
	}
	remote, err := m.access.Remote(ctx, address)
	if err == nil {
		m.remotes.Store(address, remote)
	}
	return remote, err
}

// Scratch returns a new, empty folder for the caller to remove. Tidy removes
// those that a crash left behind.
func (m *Mirror) Scratch() (string, error) { return os.MkdirTemp(m.dir, scratchPrefix) }

// MergeBase returns the newest commit in the history of both a and b.
func (m *Mirror) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := m.repo.Run(ctx, "merge-base", "--end-of-options", a, b)
	if git.ExitCode(err) == 1 {
		return "", refuse("%.12s and %.12s have no history in common; delete the branch to start afresh", a, b)
	}
	return base, err
}
