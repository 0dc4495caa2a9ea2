package cli

import (
	"github.com/spf13/cobra"

	"sentinel/cmd/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Rehearse on a throwaway repository, with a stand-in GitHub and a scripted agent",
		Example: "  sentinel demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Run(cmd.Context(), a.keyboard(), a.out)
		},
	}
}
