package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/workspace"
	"sentinel/hookgate"
	"sentinel/internal/folder"
)

// prepare makes all that the agent needs, up to the project's own set-up.
func (r *run) prepare(ctx context.Context) (err error) {
	if r.program, err = equip(r.Harness, r.Command, r.environ); err != nil {
		return err
	}
	// A power cut may have lost the mark of an earlier start, but not its files.
	if err := folder.Remove(r.dir.Work()); err != nil {
		return err
	}
	if r.sandbox, err = r.confine(working); err != nil {
		return err
	}
	if r.workspace, err = workspace.Create(ctx, r.workspaceSpec()); err != nil {
		return err
	}
	if r.Seed != "" && !r.workspace.Seeded {
		r.notify(verdict.Notice{Kind: verdict.Warned, Text: "the earlier test no longer applies, so the agent starts without it"})
	}
	if r.program.API != nil {
		if r.proxy, err = modelproxy.Start(r.program.credential); err != nil {
			return err
		}
		r.closers = append(r.closers, r.proxy.Close)
	}
	if err := r.setUp(ctx); err != nil {
		return err
	}
	if first := r.program.argv[0]; inRepository(first) {
		if _, err := exec.LookPath(filepath.Join(r.workspace.Dir, first)); err != nil {
			return fmt.Errorf("the repository has no program %s; commit it as an executable, or name it by absolute path", first)
		}
	}
	return nil
}

func (r *run) workspaceSpec() workspace.Spec {
	return workspace.Spec{Dir: r.scratch("repo"), Mirror: r.Mirror, Parent: r.Parent, Seed: r.Seed}
}

// confine makes the sandbox of one part, with the folders that it shares with the runner.
func (r *run) confine(p part) (*sandbox.Sandbox, error) {
	gate, err := hookgate.Locate()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(r.filesDir(p), 0o700), os.MkdirAll(r.channelDir(), 0o700)); err != nil {
		return nil, err
	}
	box, err := sandbox.New(sandbox.Options{
		Config:   r.Config.Sandbox,
		Env:      r.allowed,
		Dir:      r.scratch(string(p) + "-scratch"),
		CacheDir: r.cacheDir(),
		Objects:  filepath.Join(r.Mirror, "objects"),
		Read:     slices.Concat([]string{r.filesDir(p), gate[0]}, r.program.read),
		Write:    []string{r.channelDir(), r.homeDir(p)},
		Hide:     []string{r.StateDir, r.Config.Root, r.Config.Signing.Key, r.Config.Sentinel.App.KeyFile, r.Config.Sentinel.Fleet.KeyFile},
	})
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, box.Close)
	return box, nil
}
