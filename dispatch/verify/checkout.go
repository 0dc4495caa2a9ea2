package verify

import (
	"context"
	"errors"
	"slices"

	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
)

// tree is a commit to run commands on.
type tree struct {
	name   verdict.Tree
	commit string
}

func (v *verification) base() tree   { return tree{verdict.BaseTree, v.Base} }
func (v *verification) result() tree { return tree{verdict.ResultTree, v.Commit} }

// overlay returns the base with the result's version of paths.
func (v *verification) overlay(ctx context.Context, name verdict.Tree, paths []string) (tree, error) {
	commit, err := v.Store.Overlay(ctx, v.Base, v.Commit, paths)
	return tree{name, commit}, err
}

// checkout is what Request.Dir holds, once it has been set up.
type checkout struct {
	tree tree
	ran  []step
}

func (c checkout) hasRun(command string) bool {
	return slices.ContainsFunc(c.ran, func(s step) bool { return s.Command == command })
}

// prepare checks out a tree and sets it up, unless it is there and only checks
// of the same kind have run in it. A linter may rewrite files, and tests may
// leave files that a linter dislikes.
func (v *verification) prepare(ctx context.Context, t tree, kind verdict.CheckKind) error {
	if v.checkout.tree == t && !slices.ContainsFunc(v.checkout.ran, func(s step) bool { return s.Kind != kind }) {
		return nil
	}
	v.checkout = checkout{}
	// If the base was there, this shares its build caches.
	if err := v.Sandbox.Finish(sandbox.Base); err != nil {
		return err
	}
	if err := v.Store.Checkout(ctx, v.Dir, t.commit); err != nil {
		return err
	}
	for _, s := range steps(verdict.Setup, v.Commands.Setup) {
		r, err := v.execute(ctx, t, s)
		if err != nil {
			return err
		}
		if r.Exit != 0 {
			return setupError{v.evidence.Checks[len(v.evidence.Checks)-1]}
		}
	}
	v.checkout = checkout{tree: t}
	return nil
}

// runOnResult runs steps one after another, in one checkout of the result. If its
// set-up fails, the base shows whether the change or the machine is to blame.
func (v *verification) runOnResult(ctx context.Context, all []step) ([]*run, error) {
	err := v.prepare(ctx, v.result(), all[0].Kind)
	if errors.As(err, new(setupError)) {
		if err := v.prepare(ctx, v.base(), all[0].Kind); err != nil {
			return nil, err
		}
	}
	runs := make([]*run, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		runs[i], err = v.execute(ctx, v.result(), all[i])
	}
	return runs, err
}
