package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel SIGNAL",
		Short:   "End a signal's round, and its agent",
		Long:    "End a signal's round, and its agent.\n\n" + addressHelp,
		Example: "  sentinel cancel 42",
		Args:    cobra.ExactArgs(1),
		RunE: onSignal(func(ctx context.Context, t target, _ []string) error {
			if _, err := control.Cancel.Call(ctx, t.dir, core.Cancel{About: t.about()}); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "%s is cancelled.\n", t.ID)
			if t.Live == nil || t.dir.Free() != nil {
				return nil
			}
			return endRuns(t.dir, t.Live.ID)
		}),
	}
}
