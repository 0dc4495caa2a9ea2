package cli

import (
	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
)

func (a *app) reloadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reload",
		Short: "Have the daemon read its config and playbooks again",
		Long: `Have the daemon read its config and playbooks again, as SIGHUP does.

Running attempts keep theirs. After a bad edit, the last good config stays in force.`,
		Example: "  sentinel reload",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := stateDir(cmd.Context())
			if err != nil {
				return err
			}
			warnings, err := control.Reload.Call(cmd.Context(), dir, control.None{})
			if a.warn(warnings...); err == nil {
				a.say("The daemon has reloaded.")
			}
			return err
		},
	}
}
