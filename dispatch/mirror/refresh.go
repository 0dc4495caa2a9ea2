package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"sentinel/internal/git"
	"sentinel/internal/timer"
)

// ErrEmpty means that there is no commit to start from.
var ErrEmpty = errors.New("the repository has no commits")

const (
	heads = "refs/heads/"
	// originHead holds the commit of the origin's HEAD.
	originHead = "refs/origin/HEAD"
	// defaultFile holds the name of the origin's default branch.
	defaultFile = "default-branch"
)

// view is what the origin held at one fetch.
type view struct {
	refs   map[string]string
	branch string
}

func (v *view) tip() string { return v.refs[heads+v.branch] }

// After a fetch, the next waits restFactor times as long as that took, and at
// most maxRest. On a busy machine or a slow line, more callers then share it.
const (
	restFactor = 3
	maxRest    = 250 * time.Millisecond
)

type fetches struct {
	turn    chan struct{}
	started atomic.Int64
	// The holder of turn owns the rest.
	finished int64
	err      error
	named    bool
	// rested is when the next fetch may begin.
	rested time.Time
}

// Refresh brings the origin's branches and tags up to date. Concurrent callers
// share a fetch, but never one that began before their call.
func (m *Mirror) Refresh(ctx context.Context) error {
	f := &m.fetches
	tooOld := f.started.Load()
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if f.finished > tooOld {
		return f.err
	}
	if err := timer.Sleep(ctx, time.Until(f.rested)); err != nil {
		return err
	}
	n, began := f.started.Add(1), time.Now()
	err := m.writeRefs(ctx, func() error { return m.fetch(ctx) })
	f.rested = time.Now().Add(min(restFactor*time.Since(began), maxRest))
	if err != nil {
		err = fmt.Errorf("fetching from origin: %w", err)
	}
	if ctx.Err() == nil {
		f.finished, f.err = n, err
	}
	return err
}

// Default returns the origin's default branch as of the last Refresh.
func (m *Mirror) Default() (branch, commit string) {
	v := m.view.Load()
	return v.branch, v.tip()
}

// Tip returns a branch's commit on the origin as of the last Refresh.
func (m *Mirror) Tip(branch string) (commit string, ok bool) {
	commit, ok = m.view.Load().refs[heads+branch]
	return commit, ok
}

// Branches returns what follows prefix in the names of the origin's branches,
// as of the last Refresh.
func (m *Mirror) Branches(prefix string) (rests []string) {
	for ref := range m.view.Load().refs {
		if rest, ok := strings.CutPrefix(ref, heads+prefix); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

func (m *Mirror) fetch(ctx context.Context) error {
	remote, err := m.Remote(ctx, m.address)
	if err != nil {
		return err
	}
	// As a pattern, HEAD may be missing.
	if err := remote.Fetch(ctx, m.repo, "+HEAD*:"+originHead+"*", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil {
		return err
	}
	if err := m.packRefs(ctx); err != nil {
		return err
	}
	v, err := m.read()
	if err != nil {
		return err
	}
	// Asking for the name lists every ref, each pull request's too, so it is
	// done once, and again only when the answer no longer fits.
	head := v.refs[originHead]
	if !m.fetches.named || v.tip() == "" || head != "" && head != v.tip() {
		if err := m.nameDefault(ctx, remote, v); err != nil {
			return err
		}
		m.fetches.named = true
	}
	m.view.Store(v)
	return nil
}

func (m *Mirror) nameDefault(ctx context.Context, remote *git.Remote, v *view) error {
	named, err := remote.Head(ctx, m.repo)
	if err != nil {
		return err
	}
	var branches []string
	for ref := range v.refs {
		if name, ok := strings.CutPrefix(ref, heads); ok && !strings.HasPrefix(name, branchPrefix) {
			branches = append(branches, name)
		}
	}
	// After git init --bare, HEAD often names a branch that was never pushed.
	candidates := []string{named, "main", "master"}
	switch len(branches) {
	case 0:
		return fmt.Errorf("%w; push a first commit", ErrEmpty)
	case 1:
		candidates = append(candidates, branches[0])
	}
	for _, v.branch = range candidates {
		if v.tip() != "" {
			return renameio.WriteFile(filepath.Join(m.dir, defaultFile), []byte(v.branch), 0o600, renameio.WithTempDir(m.dir))
		}
	}
	return errors.New("its HEAD names no branch; choose a default branch there")
}

// packRefs leaves all refs in one file, which workspaces and read can take in
// without a process and without seeing half of a fetch.
func (m *Mirror) packRefs(ctx context.Context) error {
	loose := false
	err := filepath.WalkDir(filepath.Join(m.dir, "refs"), func(_ string, entry fs.DirEntry, err error) error {
		if loose = err == nil && !entry.IsDir(); loose {
			return fs.SkipAll
		}
		return err
	})
	if loose {
		_, err = m.repo.Run(ctx, "pack-refs", "--all")
	}
	return err
}

func (m *Mirror) read() (*view, error) {
	branch, err := os.ReadFile(filepath.Join(m.dir, defaultFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs, err := git.PackedRefs(m.dir)
	return &view{refs: refs, branch: string(branch)}, err
}
