package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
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

// project reads what an engine needs, and logs its warnings.
func project(ctx context.Context, cfg config.Config, speed int, log *slog.Logger) (*orchestrator.Project, error) {
	dir, err := stateDir(ctx)
	if err != nil {
		return nil, err
	}
	p, err := orchestrator.Read(ctx, cfg, dir, speed)
	if err != nil {
		return nil, err
	}
	for _, warning := range slices.Concat(p.Warnings(), cfg.Unknown) {
		log.Warn(warning)
	}
	return p, nil
}

// pulse is control.Ping, with the zero answer before the first run.
func pulse(ctx context.Context, dir statedir.Dir) (control.Pulse, error) {
	p, err := control.Ping.Call(ctx, dir, control.None{})
	if errors.Is(err, control.ErrNoLedger) {
		return p, nil
	}
	return p, err
}

// readState is control.State, with an empty state before the first run.
func readState(ctx context.Context, dir statedir.Dir, closed bool) (*core.State, error) {
	state, err := control.State.Call(ctx, dir, closed)
	if errors.Is(err, control.ErrNoLedger) {
		return core.NewState(), nil
	}
	return state, err
}

// runs returns a pool through which to reach runs. It starts none.
func runs(dir statedir.Dir) (*dispatch.Pool, error) {
	return dispatch.NewPool(dispatch.Options{StateDir: string(dir)})
}
