package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
)

func (a *app) retryCommand() *cobra.Command {
	var steal bool
	cmd := a.onSignal(&cobra.Command{
		Use:   "retry SIGNAL",
		Short: "Start a new round, on the text that was last approved",
		Long:  "Start a new round, on the text that was last approved. It continues an open pull request.",
		Example: `  sentinel retry 42
  sentinel retry 42 --steal`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, t target, _ []string) error {
		if _, err := control.Retry.Call(ctx, t.dir, core.Retry{About: t.about(), Steal: steal}); err != nil {
			return err
		}
		if a.say("%s is queued.", t.ID); t.dir.Free() == nil {
			a.hint("No daemon is running; `sentinel run` takes it up.")
		}
		return nil
	})
	cmd.Flags().BoolVar(&steal, "steal", false, "take the claim from the sentinel that holds it")
	return cmd
}
