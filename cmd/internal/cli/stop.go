package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
)

func (a *app) stopCommand() *cobra.Command {
	var now bool
	cmd := &cobra.Command{
		Use:     "stop",
		Short:   "Stop the daemon; its agents go on, and the next run adopts them",
		Example: "  sentinel stop --now",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.stop(cmd.Context(), now) },
	}
	cmd.Flags().BoolVar(&now, "now", false, "end the agents too; their signals queue again, with no attempt used")
	return cmd
}

func (a *app) stop(ctx context.Context, now bool) error {
	dir, err := stateDir(ctx)
	if err != nil {
		return err
	}
	_, err = control.Stop.Call(ctx, dir, now)
	wasDown := errors.Is(err, control.ErrDown)
	if err != nil && !wasDown {
		return err
	}
	for dir.Free() != nil {
		if err := wait(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
	snap, err := snapshot(ctx, dir, 0)
	if err != nil {
		return err
	}
	var live []string
	for _, sig := range snap.State.Signals {
		if sig.Live != nil {
			live = append(live, sig.Live.ID)
		}
	}
	if wasDown {
		fmt.Fprintln(a.out, "sentinel was not running.")
	} else {
		fmt.Fprintln(a.out, "sentinel has stopped.")
	}
	switch {
	case len(live) == 0:
		return nil
	case !now:
		fmt.Fprintf(a.out, "Agents left running, for the next `sentinel run` to adopt: %d.\n", len(live))
		return nil
	}
	if _, err := control.Interrupt.Call(ctx, dir, core.Interrupt{}); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Agents stopped: %d.\n", len(live))
	return endRuns(dir, live...)
}

// endRuns does what a daemon would, for when none is up.
func endRuns(dir statedir.Dir, ids ...string) error {
	pool, err := runs(dir)
	if err != nil {
		return err
	}
	for _, id := range ids {
		err = errors.Join(err, pool.Cancel(id))
	}
	return errors.Join(err, pool.Close())
}

func wait(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
