package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/hookgate"
	"sentinel/internal/config"
	"sentinel/internal/config/starter"
	"sentinel/internal/text"
)

func (a *app) initCommand() *cobra.Command {
	var o starter.Options
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write a starter config, and install the gate for your own agents",
		Example: "  sentinel init --enable",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.init(cmd.Context(), o) },
	}
	cmd.Flags().BoolVar(&o.Enable, "enable", false, "set sentinel.enabled; in an existing config, change no other key")
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace an existing config")
	return cmd
}

func (a *app) init(ctx context.Context, o starter.Options) error {
	root, err := checkout(ctx)
	if err != nil {
		return err
	}
	result, err := starter.Init(root, o)
	if err != nil {
		return err
	}
	cfg, err := config.Load(root)
	if err != nil {
		return err
	}
	if result.Created {
		fmt.Fprintf(a.out, "Wrote %s.\n", config.File)
	} else {
		fmt.Fprintf(a.out, "Kept %s; --force replaces it.\n", config.File)
	}
	list := func(name string, commands []string) {
		if len(commands) == 0 {
			commands = []string{"none"}
		}
		fmt.Fprintf(a.out, "  %-7s%s\n", name, text.Line(strings.Join(commands, "; ")))
	}
	list("setup", result.Commands.Setup)
	list("lint", result.Commands.Lint)
	list("test", result.Commands.Test)
	if len(result.Commands.Test) == 0 {
		fmt.Fprintln(a.out, "With no test command nothing can be proven; set agent_overrides.agent_test_commands.")
	}
	fmt.Fprintln(a.out)
	if err := hookgate.Install(root, a.out); err != nil {
		return err
	}
	if labels := cfg.Sentinel.Labels.Labels; cfg.Sentinel.Enabled && len(labels) > 0 {
		fmt.Fprintf(a.out, "\nNext: `sentinel doctor` and `sentinel run`, then label an issue %q.\n", labels[len(labels)-1])
	} else if !cfg.Sentinel.Enabled {
		fmt.Fprintln(a.out, "\nsentinel.enabled is false. Next: `sentinel init --enable && sentinel run`.")
	}
	return nil
}
