package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/internal/text"
)

func (a *app) configCommand() *cobra.Command {
	schema := &cobra.Command{
		Use: "schema", Short: "Print the config's JSON Schema, for editors", Args: cobra.NoArgs,
		Example: "  sentinel config schema > .crosslink/hook-config.schema.json",
		RunE:    func(*cobra.Command, []string) error { return a.configJSON(config.Schema()) },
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
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list of keys, values and origins")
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
				return a.configJSON(keys[0])
			}
			for _, item := range gjson.ParseBytes(keys[0].Value).Array() {
				fmt.Fprintln(a.out, text.Terminal(item.String()))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the key, its value and its origins as JSON")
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
	a.configWarnings(cfg.Warnings)
	if len(name) == 0 {
		return keys, nil
	}
	return config.Select(keys, name[0])
}

func (a *app) configWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(a.err, "warning:", text.Line(warning))
	}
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
		return a.configJSON(keys)
	}
	for _, key := range keys {
		fmt.Fprintf(a.out, "%s\t%s\t%s\n", text.Line(key.Name), strings.Join(key.Origins, " + "), text.Line(string(key.Value)))
	}
	return nil
}

func (a *app) configJSON(v any) error {
	e := json.NewEncoder(a.out)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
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
