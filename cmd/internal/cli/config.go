package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"sentinel/cmd/internal/screen"
	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/internal/text"
)

func (a *app) configCommand() *cobra.Command {
	schema := &cobra.Command{
		Use: "schema", Short: "Print the config's JSON Schema, for editors", Args: cobra.NoArgs,
		Example: "  sentinel config schema > .crosslink/hook-config.schema.json",
		RunE: func(*cobra.Command, []string) error {
			e := json.NewEncoder(a.out)
			e.SetIndent("", "  ")
			return e.Encode(config.Schema())
		},
	}
	schema.Flags().Bool("json", true, "print JSON, as it always does")
	return parent("config", "Read, change and check the config",
		a.configShowCommand(), a.configGetCommand(), a.configSetCommand(), a.configUnsetCommand(), a.configValidateCommand(), schema)
}

func (a *app) configShowCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show [BLOCK]",
		Short: "List the values in force and where each comes from, with secrets masked",
		Example: `  sentinel config show
  sentinel config show sentinel.escalation --json`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			keys, err := a.configKeys(cmd.Context(), args...)
			if err != nil {
				return err
			}
			return a.showKeys(keys, asJSON)
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) configGetCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "get KEY",
		Short: "Print one value, a secret too; a list has an item on each line",
		Example: `  sentinel config get sentinel.default_agent.model
  sentinel config get agent_overrides.agent_test_commands --json`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeConfigKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			keys, err := a.configKeys(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case len(keys) != 1 || !strings.EqualFold(keys[0].Name, args[0]):
				return a.showKeys(keys, asJSON)
			case asJSON:
				return a.printJSON(keys[0])
			}
			for _, item := range gjson.ParseBytes(keys[0].Value).Array() {
				fmt.Fprintln(a.out, text.Terminal(item.String()))
			}
			return nil
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// configKeys returns a key or a block, or else all keys, and prints the config's warnings.
func (a *app) configKeys(ctx context.Context, name ...string) ([]config.Key, error) {
	root, err := checkout(ctx)
	if err != nil {
		return nil, err
	}
	cfg, keys, err := config.Describe(root)
	if err != nil {
		return nil, err
	}
	a.warn(cfg.Warnings...)
	if len(name) == 0 {
		return keys, nil
	}
	return config.Select(keys, name[0])
}

func (a *app) showKeys(keys []config.Key, asJSON bool) error {
	// A token may also sit in a command line.
	redactor := redact.New()
	for i, key := range keys {
		keys[i] = key.Masked()
		if masked := json.RawMessage(redactor.String(string(keys[i].Value))); json.Valid(masked) {
			keys[i].Value = masked
		} else {
			keys[i].Value = json.RawMessage(`"` + redact.Mask + `"`)
		}
	}
	if asJSON {
		return a.printJSON(keys)
	}
	var rows [][]screen.Span
	for _, key := range keys {
		origin, style := strings.Join(key.Origins, " + "), screen.Faint
		if strings.Contains(origin, config.Dir) {
			style = screen.Cyan
		}
		rows = append(rows, []screen.Span{screen.Plain.Of(key.Name), screen.Plain.Of(string(key.Value)), style.Of(strings.ReplaceAll(origin, config.Dir+"/", ""))})
	}
	screen.Of(a.out).Table([]screen.Column{{Title: "KEY"}, {Title: "VALUE", Least: 16}, {Title: "ORIGIN", Least: 16}}, rows)
	return nil
}

func completeConfigKey(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args)%2 == 1 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	root, _ := checkout(cmd.Context())
	_, keys, _ := config.Describe(root) // a broken config completes nothing
	for _, key := range keys {
		names = append(names, text.Line(key.Name))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
