package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"sentinel/dispatch/playbook"
)

func (a *app) playbookCommand() *cobra.Command {
	var asJSON bool
	list := &cobra.Command{
		Use: "list", Short: "List the playbooks, and check those of this repository", Example: "  sentinel playbook list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, err := checkout(cmd.Context())
			if err != nil {
				return err
			}
			set, err := playbook.Load(root)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(set.Names())
			}
			for _, name := range set.Names() {
				a.say("%s", name)
			}
			return nil
		},
	}
	jsonFlag(list, &asJSON)
	export := &cobra.Command{
		Use: "export NAME", Short: "Copy a built-in playbook into " + playbook.Dir + " for editing", Example: "  sentinel playbook export fix", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := checkout(cmd.Context())
			if err != nil {
				return err
			}
			path, err := playbook.Export(root, args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Wrote %s.\n", path)
			return nil
		},
	}
	return parent("playbook", "List playbooks, or copy one out for editing", list, export)
}
