package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sentinel/dispatch"
)

func (a *app) attachCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "attach SIGNAL",
		Short:   "Watch a running agent in tmux, and type to steer it",
		Long:    "Watch a running agent in tmux. A line that you type goes to the agent, and Ctrl-b d leaves.\n\n" + addressHelp,
		Example: "  sentinel attach 42",
		Args:    cobra.ExactArgs(1),
		RunE: onSignal(func(_ context.Context, t target, _ []string) error {
			return t.reach(func(pool *dispatch.Pool, run string) error {
				tmux, err := pool.AttachCommand(run)
				if err != nil {
					return err
				}
				tmux.Stdin, tmux.Stdout, tmux.Stderr = a.in, a.out, a.err
				return tmux.Run()
			})
		}),
	}
}
