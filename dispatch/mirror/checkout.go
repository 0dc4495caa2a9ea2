package mirror

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git"
)

// Top returns the root of the checkout that holds dir.
func Top(ctx context.Context, dir string) (string, error) {
	root, err := git.Operator(dir).Run(ctx, "rev-parse", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not on PATH; install it with: sudo apt install git (on macOS: brew install git)")
	case err != nil:
		return "", fmt.Errorf("this must run inside a git checkout, and %s does not work as one: %w", dir, err)
	}
	return root, nil
}

// OriginURL returns the address of a checkout's remote, after insteadOf. A local
// path is made absolute.
func OriginURL(ctx context.Context, checkout, remote string) (string, error) {
	address, err := git.Operator(checkout).Run(ctx, "remote", "get-url", "--", remote)
	switch {
	case git.ExitCode(err) == 2:
		return "", fmt.Errorf("%s has no remote named %q; add it with git remote add %s URL", checkout, remote, remote)
	case err != nil:
		return "", err
	case !git.IsPath(address) || filepath.IsAbs(address) || strings.HasPrefix(address, "~"):
		return address, nil
	}
	// Top has no links in it, so ".." means what it means to git.
	root, err := Top(ctx, checkout)
	return filepath.Join(root, address), err
}

// Import copies the history of a checkout's HEAD into the mirror, and returns
// that commit. Uncommitted changes stay behind.
func (m *Mirror) Import(ctx context.Context, checkout string) (string, error) {
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return "", err
	}
	commit, err := git.Operator(checkout).Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	switch {
	case git.ExitCode(err) == 1:
		return "", fmt.Errorf("%s: %w; make a first commit", checkout, ErrEmpty)
	case err != nil:
		return "", err
	case !git.IsID(commit):
		return "", fmt.Errorf("%s uses SHA-256 object ids; sentinel, like GitHub, needs SHA-1", checkout)
	}
	remote, err := m.Remote(ctx, checkout)
	if err != nil {
		return "", err
	}
	if err := m.writeRefs(ctx, func() error { return remote.Fetch(ctx, m.repo, "+"+commit+":refs/imported") }); err != nil {
		return "", fmt.Errorf("copying HEAD from %s (in a partial clone, push it first): %w", checkout, err)
	}
	return commit, nil
}

// Deliver creates one of sentinel's branches in a checkout, or moves it forward.
// Nothing else there changes, and none of its hooks run.
func (m *Mirror) Deliver(ctx context.Context, checkout, branch, commit string) error {
	if err := checkBranch(branch, commit); err != nil {
		return err
	}
	repo := git.Operator(checkout).With("GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0=/dev/null",
		// Only this version lets a commit be fetched by its id.
		"GIT_CONFIG_KEY_1=protocol.version", "GIT_CONFIG_VALUE_1=2")
	if _, err := repo.Run(ctx, "merge-base", "--is-ancestor", commit, heads+branch); err == nil {
		return nil
	}
	_, err := repo.Run(ctx, "fetch", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", m.dir, commit+":"+heads+branch)
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "non-fast-forward"), strings.Contains(err.Error(), "efusing to fetch"):
		err = fmt.Errorf("%w, or has it checked out; take the result with git fetch %s %s", ErrMoved, m.dir, commit)
	}
	return fmt.Errorf("creating %s in %s: %w", branch, checkout, err)
}

// Caveats says what a workspace at commit lacks compared with a person's
// checkout, and what to do about it.
func (m *Mirror) Caveats(ctx context.Context, commit string) ([]string, error) {
	var caveats []string
	modules, err := m.repo.Run(ctx, "ls-tree", "--name-only", "--end-of-options", commit, ".gitmodules")
	if err != nil {
		return nil, err
	}
	if modules != "" {
		caveats = append(caveats, `the repository has submodules, which are empty in workspaces and which agents cannot change; `+
			`if builds need them and they are public, add "git submodule update --init --recursive" to agent_overrides.agent_setup_commands`)
	}
	lfs, err := workspace.UsesLFS(ctx, m.repo, commit)
	if lfs {
		caveats = append(caveats, "the repository uses Git LFS; workspaces hold pointers in place of those files, and a change to one is not published")
	}
	return caveats, err
}
