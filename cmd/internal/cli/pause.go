package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.setPaused(true, "pause", "Start no more agents; running ones go on", "Dispatch is paused.")
}

func (a *app) resumeCommand() *cobra.Command {
	return a.setPaused(false, "resume", "End a pause, whether yours or one after a model API error", "Dispatch is resumed.")
}

func (a *app) setPaused(paused bool, use, short, done string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  sentinel " + use, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := stateDir(cmd.Context())
			if err != nil {
				return err
			}
			if _, err := control.SetPaused.Call(cmd.Context(), dir, core.SetPaused{Paused: paused}); err != nil {
				return err
			}
			fmt.Fprintln(a.out, done)
			return nil
		},
	}
}
