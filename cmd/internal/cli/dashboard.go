package cli

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/screen"
	"sentinel/orchestrator/control"
)

func (a *app) dashboardCommand() *cobra.Command {
	var printOnly, asJSON bool
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Open the live dashboard in a browser",
		Long: `Open the live dashboard in a browser, or print its link when piped.

A link lets one browser in, and expires after a few minutes.`,
		Example: `  sentinel dashboard
  sentinel dashboard --print`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.dashboard(cmd.Context(), printOnly, asJSON) },
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the link, and open nothing")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) dashboard(ctx context.Context, printOnly, asJSON bool) error {
	dir, err := stateDir(ctx)
	if err != nil {
		return err
	}
	link, err := control.Link.Call(ctx, dir, control.None{})
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(map[string]string{"url": link})
	}
	if fmt.Fprintln(a.out, link); printOnly || !screen.Of(a.out).Terminal() {
		return nil
	}
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	// It is not waited for, since it may last as long as the browser.
	if err := exec.Command(opener, link).Start(); err != nil {
		a.hint("Open that link in a browser, since %s did not start.", opener)
	}
	return nil
}
