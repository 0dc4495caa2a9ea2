package fleet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/internal/environ"
	"sentinel/internal/git"
)

// mirrors are a worker's copies of the repositories that it has been sent work for.
type mirrors struct {
	dir, token string
	options    mirror.Options

	mu     sync.Mutex
	opened map[string]*mirror.Mirror
}

func newMirrors(stateDir, root string, env []string) *mirrors {
	vars := environ.Parse(env)
	ms := &mirrors{
		dir: filepath.Join(stateDir, "mirrors"), token: cmp.Or(vars["GH_TOKEN"], vars["GITHUB_TOKEN"]),
		options: mirror.Options{Checkout: root, API: vars["GITHUB_API_URL"], Signing: config.Signing{Enforcement: config.SigningOff}},
		opened:  map[string]*mirror.Mirror{},
	}
	if ms.token != "" {
		ms.options.Token = func(context.Context) (string, error) { return ms.token, nil }
	}
	return ms
}

func (ms *mirrors) open(origin string) (*mirror.Mirror, error) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if m := ms.opened[origin]; m != nil {
		return m, nil
	}
	o := ms.options
	o.Dir, o.Origin = filepath.Join(ms.dir, fmt.Sprintf("%.8x.git", sha256.Sum256([]byte(origin)))), origin
	m, err := mirror.Open(o)
	if err == nil {
		ms.opened[origin] = m
	}
	return m, err
}

// holding returns the folder of a mirror that has the commits. It asks the
// origin only if one is missing.
func (ms *mirrors) holding(ctx context.Context, origin string, commits []string) (string, error) {
	m, err := ms.open(origin)
	if err != nil {
		return "", err
	}
	present := func() bool {
		found, err := git.Bare(m.Dir()).Feed(ctx, strings.NewReader(strings.Join(commits, "\n")), "cat-file", "--batch-check")
		return err == nil && !strings.Contains(found, "missing")
	}
	if present() {
		return m.Dir(), nil
	}
	if err := m.Refresh(ctx); err != nil {
		return "", fmt.Errorf("%w; each worker needs its own read access to %s", err, origin)
	}
	if !present() {
		return "", fmt.Errorf("%s no longer has the commit that the run starts from", origin)
	}
	return m.Dir(), nil
}

// unpack adds the commits in a pack file to a mirror.
func unpack(ctx context.Context, mirrorDir, file string) error {
	pack, err := os.Open(file)
	if err != nil {
		return err
	}
	defer os.Remove(file)
	defer pack.Close()
	return git.Bare(mirrorDir).Pipe(ctx, pack, nil, "index-pack", "--stdin")
}

func (ms *mirrors) tidy(ctx context.Context) (err error) {
	ms.mu.Lock()
	opened := slices.Collect(maps.Values(ms.opened))
	ms.mu.Unlock()
	for _, m := range opened {
		err = errors.Join(err, m.Tidy(ctx))
	}
	return err
}
