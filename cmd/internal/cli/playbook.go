package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/dispatch/playbook"
)

func (a *app) playbookCommand() *cobra.Command {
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
			fmt.Fprintln(a.out, strings.Join(set.Names(), "\n"))
			return nil
		},
	}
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
