package hookgate

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"sentinel/hookgate/grant"
	"sentinel/hookgate/tabnine"
	"sentinel/hookgate/userhook"
	"sentinel/internal/config"
)

// validate checks the rule files. Warnings alone do not fail it.
func (in invocation) validate(args []string) error {
	if _, err := parseFlags(newFlags(), args, 0); err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	root, _ := findRoot(dir, "")
	if root == "" {
		return errNoConfig
	}
	warnings, err := validate(root)
	for _, warning := range warnings {
		in.printf("warning: %s\n", warning)
	}
	if err != nil {
		return fmt.Errorf("the rules cannot be used:\n%w", err)
	}
	in.printf("The rules in %s are valid.\n", root)
	return nil
}

// validate checks the rules at root in all three formats. Each warning, and
// each line of the error, starts with the file that it is about.
func validate(root string) (warnings []string, err error) {
	cfg, err := config.Load(root)
	_, undefined, serversErr := grant.List(cfg.Kickoff.AllowedTools).Servers(root)
	warnings, err = slices.Concat(cfg.Warnings, cfg.Unknown, undefined), errors.Join(err, serversErr)
	_, problems := loadHooks(root)
	for _, p := range problems {
		if p.Fatal {
			err = errors.Join(err, p)
		} else {
			warnings = append(warnings, p.Error())
		}
	}
	if off := tabnine.Load(root).Off; off != "" {
		warnings = append(warnings, tabnineOff(off))
	}
	return warnings, err
}

func tabnineOff(source userhook.Source) string {
	return string(source) + ": hooks are switched off, so Tabnine itself will not call the gate; other agents stay under the policy"
}
