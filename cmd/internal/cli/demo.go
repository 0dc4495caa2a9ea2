package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sentinel/cmd/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Rehearse on a throwaway repository, with a stand-in GitHub and a scripted agent",
		Example: "  sentinel demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var keyboard io.Reader
			if in, ok := a.in.(*os.File); ok && term.IsTerminal(int(in.Fd())) && isTerminal(a.out) {
				keyboard = in
			}
			return demo.Run(cmd.Context(), keyboard, a.out)
		},
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
