package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"sentinel/dispatch/process"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/workspace"
	"sentinel/internal/text"
)

// setUp runs the project's set-up commands, and notes what they changed.
func (r *run) setUp(ctx context.Context) (err error) {
	if len(r.Config.Commands.Setup) == 0 {
		return nil
	}
	var before string
	if r.workspace.Seeded {
		if before, err = r.snapshot(ctx); err != nil {
			return err
		}
	}
	if err := r.runSetUp(ctx); err != nil {
		return err
	}
	if r.residue.commit, err = r.snapshot(ctx); err != nil || r.residue.commit == "" {
		return err
	}
	r.residue.paths, err = changedPaths(ctx, r.workspace.Trusted(), cmp.Or(before, r.Parent), r.residue.commit)
	return err
}

func (r *run) runSetUp(ctx context.Context) error {
	ctx, stop := context.WithTimeoutCause(ctx, r.checkLimit(), errors.New("it ran past sentinel.verification.timeout_minutes"))
	defer stop()
	for _, line := range r.Config.Commands.Setup {
		r.console.Statusf("Setting up: %s", line)
		transcript, kept := r.console.Output(), process.NewOutput(2<<10, 6<<10)
		cmd := r.sandbox.Command(ctx, sandbox.Agent, r.workspace.Dir, "sh", "-c", line)
		cmd.Stdout = io.MultiWriter(transcript, kept)
		cmd.Stderr = cmd.Stdout
		err := cmd.Run()
		transcript.Close()
		if err == nil {
			continue
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		r.verdict.Evidence.Checks = []verdict.Check{{
			Kind: verdict.Setup, Tree: verdict.BaseTree, Command: line, Detail: err.Error(), Output: kept.String(),
		}}
		return fmt.Errorf("the set-up command %s failed (%w); see the run's log, and check agent_overrides.agent_setup_commands", text.Code(line), err)
	}
	return nil
}

// residue is what the set-up changed and git does not ignore, such as a lock
// file. It is not the agent's work, and must not pass for a change.
type residue struct {
	commit string
	paths  map[string]bool
}

// strip returns commit without the residue that the agent left as it was, or ""
// if there is nothing else.
func (r residue) strip(ctx context.Context, store *workspace.Store, parent, commit string) (string, error) {
	touched, err := changedPaths(ctx, store, r.commit, commit)
	if err != nil {
		return "", err
	}
	changes, err := store.Changes(ctx, parent, commit)
	var work []string
	for _, change := range changes {
		if touched[change.Path] || !r.paths[change.Path] {
			work = append(work, change.Path)
		}
	}
	if len(work) == 0 {
		return "", err
	}
	return store.Overlay(ctx, parent, commit, work)
}

func changedPaths(ctx context.Context, store *workspace.Store, from, to string) (map[string]bool, error) {
	changes, err := store.Changes(ctx, from, to)
	paths := map[string]bool{}
	for _, change := range changes {
		paths[change.Path] = true
	}
	return paths, err
}
