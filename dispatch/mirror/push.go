package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinel/internal/git"
)

const branchPrefix = "sentinel/"

// ErrMoved means that someone else changed the branch, which was left alone.
var ErrMoved = errors.New("someone else has changed the branch")

// Permanent reports whether trying again cannot help.
func Permanent(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused || errors.Is(err, ErrMoved) || errors.Is(err, git.ErrDeclined)
}

// Push sets one of sentinel's branches on the origin to commit, if it holds
// expected; an empty expected means that it must not exist. It succeeds if the
// branch already contains commit, and never drops a person's commit.
func (m *Mirror) Push(ctx context.Context, branch, commit, expected string) error {
	if err := checkBranch(branch, commit); err != nil {
		return err
	}
	if err := m.push(ctx, branch, commit, expected); err != nil {
		return fmt.Errorf("pushing %s: %w", branch, err)
	}
	return nil
}

func (m *Mirror) push(ctx context.Context, branch, commit, expected string) error {
	if expected != "" {
		dropped, err := m.since(ctx, expected, commit)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(dropped, func(c storedCommit) bool { return !c.bySentinel }); i >= 0 {
			return fmt.Errorf("%w: their commit %.12s would be lost", ErrMoved, dropped[i].id)
		}
	}
	remote, err := m.Remote(ctx, m.address)
	if err != nil {
		return err
	}
	err = remote.Push(ctx, m.repo, git.Swap{Ref: heads + branch, Old: expected, New: commit})[0]
	if !errors.Is(err, git.ErrStale) {
		return err
	}
	// An earlier try may have arrived unheard, and been built on since.
	if err := m.Refresh(ctx); err != nil {
		return err
	}
	tip, ok := m.Tip(branch)
	if !ok {
		return fmt.Errorf("%w: it was deleted", ErrMoved)
	}
	_, err = m.repo.Run(ctx, "merge-base", "--is-ancestor", commit, tip)
	if git.ExitCode(err) == 1 {
		return fmt.Errorf("%w: it is now at %.12s", ErrMoved, tip)
	}
	return err
}

func checkBranch(branch, commit string) error {
	name, ok := strings.CutPrefix(branch, branchPrefix)
	for part := range strings.SplitSeq(name, "/") {
		ok = ok && part != "" && part[0] != '.' && !strings.HasSuffix(part, ".lock")
	}
	special := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\{", r) }
	if !ok || strings.ContainsFunc(name, special) || strings.Contains(name, "..") || strings.HasSuffix(name, ".") {
		return refuse("%q is not a valid branch name under %s", branch, branchPrefix)
	}
	if !git.IsID(commit) {
		return refuse("%q is not a commit id", commit)
	}
	return nil
}

// Unskip replaces commit, the tip of branch, with one of the same tree that
// lets CI run, and returns it. Sentinel's commits right below lose their marks
// too, or a squash merge would carry one onto the default branch.
func (m *Mirror) Unskip(ctx context.Context, branch, commit string) (string, error) {
	if err := checkBranch(branch, commit); err != nil {
		return "", err
	}
	history, err := m.since(ctx, commit)
	if err != nil {
		return "", err
	}
	var marked []storedCommit
	for _, c := range history {
		// Signing a commit that only bears sentinel's name would vouch for it.
		if !c.bySentinel || len(c.parents) != 1 || !strings.Contains(c.message, skipMark) || !m.keys.accepts(c) {
			break
		}
		marked = append(marked, c)
	}
	if len(marked) == 0 {
		return commit, nil
	}
	tip := marked[len(marked)-1].parents[0]
	for _, c := range slices.Backward(marked) {
		unmarked := git.Commit{Tree: c.tree, Parent: tip, Message: strings.ReplaceAll(c.message, skipMark, ""), At: c.at}
		if tip, err = m.commit(ctx, unmarked); err != nil {
			return "", err
		}
	}
	if err := m.Push(ctx, branch, tip, commit); err != nil {
		return "", err
	}
	return tip, nil
}
