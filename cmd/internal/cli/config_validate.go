package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/screen"
	"sentinel/dispatch/playbook"
	"sentinel/internal/config"
)

// validation is what `config validate --json` prints.
type validation struct {
	Valid    bool     `json:"valid"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

func (a *app) configValidateCommand() *cobra.Command {
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check the config and the playbooks",
		Long: `Check the config and the playbooks.

"sentinel hookgate validate" checks hook rules and agents' settings.`,
		Example: "  sentinel config validate --strict",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, err := checkout(cmd.Context())
			if err != nil {
				return err
			}
			v := validateConfig(root, strict)
			if asJSON {
				err = a.printJSON(v)
			} else {
				a.printValidation(v)
			}
			if !v.Valid {
				return fmt.Errorf("the config is not valid (%s, %s)", count(len(v.Errors), "error"), count(len(v.Warnings), "warning"))
			}
			return err
		},
	}
	jsonFlag(cmd, &asJSON)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings and unknown keys too")
	return cmd
}

func validateConfig(root string, strict bool) validation {
	cfg, configErr := config.Load(root)
	set, playbookErr := playbook.Load(root)
	if playbookErr == nil {
		playbookErr = set.Check(cfg.Sentinel.Scheduled)
	}
	v := validation{Errors: []string{}, Warnings: append([]string{}, slices.Concat(cfg.Warnings, cfg.Unknown)...)}
	if err := errors.Join(configErr, playbookErr); err != nil {
		v.Errors = strings.Split(err.Error(), "\n")
	}
	v.Valid = len(v.Errors) == 0 && (!strict || len(v.Warnings) == 0)
	return v
}

func (a *app) printValidation(v validation) {
	a.warn(v.Warnings...)
	for _, problem := range v.Errors {
		screen.Of(a.err).Line(screen.Red.Of("error:"), screen.Plain.Of(problem))
	}
	if v.Valid {
		fmt.Fprintln(a.out, "The config and the playbooks are valid.")
	}
}
