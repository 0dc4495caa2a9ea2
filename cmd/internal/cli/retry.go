package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
)

func (a *app) retryCommand() *cobra.Command {
	var steal bool
	cmd := &cobra.Command{
		Use:   "retry SIGNAL",
		Short: "Start a new round, on the text that was last approved",
		Long:  "Start a new round, on the text that was last approved. It continues an open pull request.\n\n" + addressHelp,
		Example: `  sentinel retry 42
  sentinel retry 42 --steal`,
		Args: cobra.ExactArgs(1),
		RunE: onSignal(func(ctx context.Context, t target, _ []string) error {
			if _, err := control.Retry.Call(ctx, t.dir, core.Retry{About: t.about(), Steal: steal}); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "%s is queued.\n", t.ID)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&steal, "steal", false, "take the claim from the sentinel that holds it")
	return cmd
}
