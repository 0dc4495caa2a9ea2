package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/workspace"
)

// captureLimit stops a git that something in the workspace has made hang.
const captureLimit = 5 * time.Minute

// capture makes the workspace's state the verdict's commit.
func (r *run) capture(ctx context.Context) error {
	commit, err := r.snapshot(ctx)
	if err == nil && commit != "" && len(r.residue.paths) > 0 {
		commit, err = r.residue.strip(ctx, r.workspace.Trusted(), r.Parent, commit)
	}
	r.verdict.Commit, r.uncaptured = commit, err != nil && ctx.Err() != nil
	return err
}

func (r *run) snapshot(ctx context.Context) (commit string, err error) {
	ctx, stop := context.WithTimeout(ctx, captureLimit)
	defer stop()
	confined := func(ctx context.Context, dir string, argv ...string) *exec.Cmd {
		return r.sandbox.Command(ctx, sandbox.Git, dir, argv...)
	}
	return r.workspace.Capture(ctx, confined, fmt.Sprintf("Work of attempt %d", r.Attempt))
}

// keepWork bundles what the agent left, however its run ended.
func (r *run) keepWork(ctx context.Context) error {
	if r.uncaptured {
		if err := r.capture(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	if r.verdict.Commit == "" {
		return nil
	}
	err := r.store(ctx, func() error {
		return r.workspace.Trusted().Bundle(context.WithoutCancel(ctx), r.dir.Bundle(), r.Parent, r.verdict.Commit)
	})
	if err != nil {
		r.verdict.Commit = ""
	}
	return err
}

// store writes a part of the run's result. Only a success waits for disk space:
// any other run's workspace is worth less than the space that it takes.
func (r *run) store(ctx context.Context, write func() error) error {
	if r.verdict.Outcome == verdict.Succeeded {
		return r.despiteFullDisk(ctx, write)
	}
	return write()
}

// Salvage returns the verdict of a run whose runner died, with its cost as last
// noted and, if it can be read, its work in a bundle. The caller must hold the
// run's lock.
func Salvage(ctx context.Context, dir record.Dir, h control.Handoff) verdict.Verdict {
	v := verdict.Faulted(verdict.Lost, errors.New("the runner ended without a verdict; it was killed, or the machine restarted"))
	v.CostUSD = dir.Spent()
	spec, err := readSpec(dir)
	if err != nil {
		return v
	}
	v.Base, v.Parent = spec.Base, spec.Parent
	r := newRun(spec, dir)
	r.receive(h)
	r.verdict = v
	defer os.Remove(string(spec.Socket))
	defer r.close()
	if r.workspace, err = workspace.Open(r.workspaceSpec()); err != nil {
		return r.verdict
	}
	if r.sandbox, err = r.confine(working); err == nil && r.capture(ctx) == nil {
		_ = r.keepWork(ctx)
	}
	return r.verdict
}
