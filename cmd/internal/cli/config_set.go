package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/internal/config"
	"sentinel/internal/config/starter"
	"sentinel/orchestrator/control"
)

const localUsage = "change " + config.LocalFile + ", which git ignores"

func (a *app) configSetCommand() *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use:   "set KEY VALUE [KEY VALUE]...",
		Short: "Change keys, keep the rest of the file, and have a running daemon reload",
		Long: `Change keys, keep the rest of the file, and have a running daemon reload.

A value that would not load is refused. A list is JSON, or one item. The value
"-" is read from standard input, which keeps a secret out of the shell's history.`,
		Example: `  sentinel config set sentinel.max_concurrent_agents 5
  sentinel config set agent_overrides.agent_test_commands '["make test", "make e2e"]'
  openssl rand -hex 32 | sentinel config set --local sentinel.webhook.secret - sentinel.webhook.enabled true
  sentinel config set -- context_budget_chars -1`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args)%2 != 0 {
				return errors.New("give each key one value, in quotes if it has spaces")
			}
			return nil
		},
		ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			var changes []config.Change
			for pair := range slices.Chunk(args, 2) {
				value, err := a.configValue(pair[1])
				if err != nil {
					return fmt.Errorf("%s: %w", pair[0], err)
				}
				changes = append(changes, config.Change{Key: pair[0], Value: value})
			}
			return a.changeConfig(cmd.Context(), local, changes)
		},
	}
	cmd.Flags().BoolVar(&local, "local", false, localUsage)
	return cmd
}

func (a *app) configValue(arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	// Anything longer is refused along with the file that it would make.
	read, err := io.ReadAll(io.LimitReader(a.in, 2<<20))
	value := strings.TrimSpace(string(read))
	if err == nil && value == "" {
		err = errors.New("standard input is empty; pipe the value in")
	}
	return value, err
}

func (a *app) configUnsetCommand() *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use: "unset KEY...", Short: "Remove keys or blocks from the file, and have a running daemon reload",
		Example: "  sentinel config unset --local sandbox.command",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			var changes []config.Change
			for _, key := range args {
				changes = append(changes, config.Change{Key: key, Remove: true})
			}
			return a.changeConfig(cmd.Context(), local, changes)
		},
	}
	cmd.Flags().BoolVar(&local, "local", false, localUsage)
	return cmd
}

func (a *app) changeConfig(ctx context.Context, local bool, changes []config.Change) error {
	root, err := checkout(ctx)
	if err != nil {
		return err
	}
	file := config.File
	if local {
		file = config.LocalFile
	}
	if err := starter.Set(root, file, changes...); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Wrote %s.\n", file)
	cfg, keys, err := config.Describe(root)
	if err != nil {
		return fmt.Errorf("the config still does not load:\n%w", err)
	}
	// What is left is about playbooks, which may be written next.
	a.warn(slices.Concat(cfg.Warnings, validateConfig(root, false).Errors)...)
	for _, change := range changes {
		changed, _ := config.Select(keys, change.Key) // a removed alias is gone
		if change.Remove || len(changed) != 1 || local {
			continue
		}
		hidden := change.Value != "" && change.Value != "null" && !strings.HasPrefix(changed[0].Origins[0], file+":")
		if hidden {
			a.warn(fmt.Sprintf("%s hides %s on this machine; set it with --local too", config.LocalFile, change.Key))
		}
	}
	return a.reloadIfUp(ctx, cfg.Warnings)
}

// reloadIfUp prints the daemon's warnings, apart from those already said.
func (a *app) reloadIfUp(ctx context.Context, said []string) error {
	dir, err := stateDir(ctx)
	if err != nil {
		return err
	}
	switch warnings, err := control.Reload.Call(ctx, dir, control.None{}); {
	case errors.Is(err, control.ErrDown):
	case err != nil:
		return fmt.Errorf("the daemon keeps its earlier config: %w", err)
	default:
		a.warn(slices.DeleteFunc(warnings, func(w string) bool { return slices.Contains(said, w) })...)
		fmt.Fprintln(a.out, "The daemon has reloaded.")
	}
	return nil
}
