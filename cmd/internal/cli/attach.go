package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) attachCommand() *cobra.Command {
	return a.onSignal(&cobra.Command{
		Use:     "attach SIGNAL",
		Short:   "Watch a running agent in tmux, and type to steer it",
		Long:    "Watch a running agent in tmux. A line that you type goes to the agent, and Ctrl-b d leaves.",
		Example: "  sentinel attach 42",
		Args:    cobra.ExactArgs(1),
	}, a.attach)
}

func (a *app) attach(_ context.Context, t target, _ []string) error {
	run, err := t.liveRun()
	if err != nil {
		return err
	}
	if worker := workerOf(t.Signal); worker != "" {
		return fmt.Errorf("%s runs on the worker %s; from here, use `sentinel logs -f %[1]s` and `sentinel say %[1]s`", t.ID, worker)
	}
	pool, err := runs(t.dir)
	if err != nil {
		return err
	}
	defer pool.Close()
	tmux, err := pool.AttachCommand(run)
	if err != nil {
		return err
	}
	tmux.Stdin, tmux.Stdout, tmux.Stderr = a.in, a.out, a.err
	return tmux.Run()
}
