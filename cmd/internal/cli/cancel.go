package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
)

func (a *app) cancelCommand() *cobra.Command {
	return a.onSignal(&cobra.Command{
		Use:     "cancel SIGNAL",
		Short:   "End a signal's round, and its agent",
		Long:    "End a signal's round, and its agent.",
		Example: "  sentinel cancel 42",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, t target, _ []string) error {
		if _, err := control.Cancel.Call(ctx, t.dir, core.Cancel{About: t.about()}); err != nil {
			return err
		}
		a.say("%s is cancelled.", t.ID)
		if t.Live == nil || t.dir.Free() != nil {
			return nil // a daemon ends the agent, wherever it runs
		}
		return a.endRuns(t.dir, t.Signal)
	})
}
