package control

import (
	"context"
	"os"
	"slices"

	"sentinel/orchestrator"
)

// ReloadOn returns the job that reloads the config at each signal.
func ReloadOn(e *orchestrator.Engine, signals <-chan os.Signal) orchestrator.Job {
	return func(ctx context.Context) error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-signals:
				_, _ = reload(ctx, e) // the log has the result
			}
		}
	}
}

func reload(ctx context.Context, e *orchestrator.Engine) ([]string, error) {
	warnings, err := e.Reload(ctx)
	if err != nil {
		e.Log.Error("the config was not reloaded", "error", err)
		return nil, err
	}
	e.Log.Info("reloaded the config")
	warnings = slices.Concat(warnings, e.Config().Unknown)
	for _, warning := range warnings {
		e.Log.Warn(warning)
	}
	return warnings, nil
}
