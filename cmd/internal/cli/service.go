package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/service"
	"sentinel/internal/config"
	"sentinel/internal/text"
)

func (a *app) serviceCommand() *cobra.Command {
	var manager string
	with := func(do func(context.Context, service.Service) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			root, err := checkout(cmd.Context())
			if err != nil {
				return err
			}
			s, err := service.For(service.Manager(manager), root)
			if err != nil {
				return err
			}
			return do(cmd.Context(), s)
		}
	}
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Print or install a systemd user unit or a launchd plist for this checkout",
		Long: `Print or install a systemd user unit or a launchd plist for this checkout.

The service has this shell's PATH, and reads tokens and keys from a file of its
own. Stopping or restarting it leaves agents running, to be adopted.`,
		Example: `  sentinel service
  sentinel service install`,
		Args: cobra.NoArgs,
		RunE: with(func(_ context.Context, s service.Service) error { return s.Print(a.out) }),
	}
	cmd.PersistentFlags().StringVar(&manager, "manager", string(service.Native()), "systemd or launchd")
	cmd.AddCommand(
		&cobra.Command{Use: "install", Short: "Write the service's files, and say how to start it", Example: "  sentinel service install", Args: cobra.NoArgs, RunE: with(a.installService)},
		&cobra.Command{Use: "uninstall", Short: "Remove the service's definition, and say how to stop it", Example: "  sentinel service uninstall", Args: cobra.NoArgs, RunE: with(a.uninstallService)},
	)
	return cmd
}

func (a *app) installService(ctx context.Context, s service.Service) error {
	cfg, err := loadConfig(ctx)
	if err != nil {
		return err
	}
	if !cfg.Sentinel.Enabled {
		return fmt.Errorf("the service could not start, since sentinel.enabled is not true in %s; run `sentinel init --enable`", config.File)
	}
	if err := s.Install(); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Wrote %s.\nPut the GitHub token and the model's key in %s, then:\n\n%s", text.Line(s.File), text.Line(s.Secrets), s.Start())
	return nil
}

func (a *app) uninstallService(_ context.Context, s service.Service) error {
	if err := s.Uninstall(); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no service is installed for this checkout: %s does not exist", s.File)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Removed %s.\n", text.Line(s.File))
	if _, err := os.Stat(s.Secrets); err == nil {
		fmt.Fprintf(a.out, "Kept %s, which may hold secrets.\n", text.Line(s.Secrets))
	}
	fmt.Fprintf(a.out, "If it is running, stop it:\n\n%s", s.Stop())
	return nil
}
