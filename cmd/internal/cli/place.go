package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/internal/text"
	"sentinel/orchestrator"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
)

// checkout returns the top of the repository that the command runs in.
func checkout(ctx context.Context) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return mirror.Top(ctx, dir)
}

// stateDir needs no config, so that a broken one hides no state.
func stateDir(ctx context.Context) (statedir.Dir, error) {
	if dir, err := statedir.Chosen(); dir != "" || err != nil {
		return dir, err
	}
	root, err := checkout(ctx)
	if err != nil {
		return "", err
	}
	origin, _ := mirror.OriginURL(ctx, root, "origin") // a task needs none
	return statedir.Default(cmp.Or(origin, root))
}

func loadConfig(ctx context.Context) (config.Config, error) {
	root, err := checkout(ctx)
	if err != nil {
		return config.Config{}, err
	}
	return config.Load(root)
}

// project reads what an engine needs, and prints its warnings.
func (a *app) project(ctx context.Context, cfg config.Config, speed int) (*orchestrator.Project, error) {
	if speed < 1 {
		return nil, fmt.Errorf("--speed is %d; use 1 or more", speed)
	}
	dir, err := stateDir(ctx)
	if err != nil {
		return nil, err
	}
	p, err := orchestrator.Read(ctx, cfg, dir, speed)
	if err != nil {
		return nil, err
	}
	for _, warning := range p.Warnings() {
		fmt.Fprintln(a.err, "warning:", text.Line(warning))
	}
	return p, nil
}

// snapshot is control.State, with an empty state before the first run.
func snapshot(ctx context.Context, dir statedir.Dir, finished int) (control.Snapshot, error) {
	snap, err := control.State.Call(ctx, dir, finished)
	if errors.Is(err, control.ErrNoLedger) {
		return control.Snapshot{State: core.NewState()}, nil
	}
	return snap, err
}

// runs returns a pool through which to reach runs. It starts none.
func runs(dir statedir.Dir) (*dispatch.Pool, error) {
	return dispatch.NewPool(dispatch.Options{StateDir: string(dir)})
}
