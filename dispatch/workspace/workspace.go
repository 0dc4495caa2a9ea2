// Package workspace owns an attempt's clone: making it, turning whatever the
// agent left there into one commit, and reading and judging that commit in a
// repository that the agent never touched. It knows no remote and no credential.
package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"sentinel/internal/git"
)

const storeSuffix = ".store"

// Spec describes a workspace.
type Spec struct {
	// Dir is where the clone goes. The trusted store goes beside it, in
	// Dir+".store", which the agent must not be able to write.
	Dir string
	// Mirror is the bare repository whose objects the clone borrows.
	Mirror string
	// Parent is the full id of the commit to start from.
	Parent string
	// Seed is an optional commit whose change is applied, uncommitted.
	Seed string
}

// Workspace is a clone for one agent.
type Workspace struct {
	Dir string
	// Seeded is false if there was no seed, or if it no longer applies.
	Seeded bool

	parent, seed string
	store        *Store
}

// Create makes a workspace, in the place of any earlier one.
func Create(ctx context.Context, spec Spec) (*Workspace, error) {
	dir, err := filepath.Abs(spec.Dir)
	if err != nil {
		return nil, err
	}
	store, err := NewStore(dir+storeSuffix, spec.Mirror)
	if err != nil {
		return nil, fmt.Errorf("workspace %s: %w", dir, err)
	}
	w := &Workspace{Dir: dir, parent: spec.Parent, seed: spec.Seed, store: store}
	if err := store.Checkout(ctx, dir, spec.Parent); err != nil {
		return nil, err
	}
	if spec.Seed == "" {
		return w, nil
	}
	if w.Seeded = w.applySeed(ctx) == nil; !w.Seeded {
		// A seed is a head start, not a requirement: drop what it left.
		return w, store.Checkout(ctx, dir, spec.Parent)
	}
	return w, store.shareIndex(dir)
}

// Open returns a workspace that Create made earlier, as it is now, so that the
// work of a runner that died can still be captured.
func Open(spec Spec) (*Workspace, error) {
	dir, err := filepath.Abs(spec.Dir)
	if err != nil {
		return nil, err
	}
	store, err := storeAt(dir+storeSuffix, spec.Mirror)
	if err != nil {
		return nil, err
	}
	// Git writes the index once every file is in place.
	if _, err := os.Stat(store.index(dir)); err != nil {
		return nil, fmt.Errorf("workspace %s was never completed: %w", dir, err)
	}
	return &Workspace{Dir: dir, parent: spec.Parent, seed: spec.Seed, store: store}, nil
}

// Trusted returns the repository that holds the captured commits.
func (w *Workspace) Trusted() *Store { return w.store }

func (w *Workspace) applySeed(ctx context.Context) error {
	if !git.IsID(w.seed) {
		return os.ErrInvalid
	}
	var patch bytes.Buffer
	if err := w.store.repo.Pipe(ctx, nil, &patch, "diff", "--binary", w.parent+"..."+w.seed, "--"); err != nil {
		return err
	}
	return w.store.over(w.Dir).Pipe(ctx, &patch, nil, "apply", "--3way", "--whitespace=nowarn")
}
