package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"sentinel/internal/timer"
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
	before, _ := pulse(ctx, dir) // a ledger that cannot be read must not keep a daemon from stopping
	_, err = control.Stop.Call(ctx, dir, now)
	wasDown := errors.Is(err, control.ErrDown)
	if err != nil && !wasDown {
		return err
	}
	if err := awaitExit(ctx, dir, before.Daemon); err != nil {
		return err
	}
	state, err := readState(ctx, dir, false)
	if err != nil {
		return err
	}
	var live []*core.Signal
	for _, sig := range state.Signals {
		if sig.Live != nil {
			live = append(live, sig)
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
	// A full disk must not keep the agents alive. The next daemon finds them cancelled.
	if _, err := control.Interrupt.Call(ctx, dir, core.Interrupt{}); err != nil {
		a.warn("the stop could not be recorded: " + err.Error())
	}
	fmt.Fprintf(a.out, "Agents stopped: %d.\n", len(live))
	return a.endRuns(dir, live...)
}

// awaitExit returns once the state folder is free or has a new owner, such as a
// kickoff that was waiting on the daemon.
func awaitExit(ctx context.Context, dir statedir.Dir, old *control.Daemon) error {
	for {
		err := dir.Free()
		if _, taken := errors.AsType[*statedir.Taken](err); !taken {
			return err
		}
		if p, _ := pulse(ctx, dir); p.Daemon != nil && old != nil && p.Daemon.PID != old.PID {
			return nil
		}
		if err := timer.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}

// endRuns does what a daemon would, for when none is up.
func (a *app) endRuns(dir statedir.Dir, live ...*core.Signal) error {
	pool, err := runs(dir)
	if err != nil {
		return err
	}
	for _, sig := range live {
		if worker := workerOf(sig); worker != "" {
			a.warn(fmt.Sprintf("only a daemon reaches the worker %s, so the agent of %s goes on until one starts", worker, sig.ID))
			continue
		}
		err = errors.Join(err, pool.Cancel(sig.Live.ID))
	}
	return errors.Join(err, pool.Close())
}

// workerOf names the fleet's machine that has a signal's live run, if one does.
func workerOf(sig *core.Signal) string { return sig.Round.Attempts[len(sig.Round.Attempts)-1].Worker }
