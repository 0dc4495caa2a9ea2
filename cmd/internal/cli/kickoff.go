package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sentinel/internal/config"
	"sentinel/orchestrator"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/status"
)

type kickoffOptions struct {
	issue, verify, model, timeout string
	speed                         int
}

func (a *app) kickoffCommand() *cobra.Command {
	var o kickoffOptions
	cmd := &cobra.Command{
		Use:   `kickoff {"TASK" | --issue N}`,
		Short: "Run one attempt by hand, and wait for it",
		Long: `Run one attempt by hand, with or without a daemon, and wait for it.

A task starts from this checkout's HEAD, needs no GitHub, and ends in a local
branch. An issue ends in a pull request, as if it had been labelled.`,
		Example: `  sentinel kickoff "Add a --quiet flag"
  sentinel kickoff --issue 42 --model claude-opus-4-6 --timeout 1h`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			errand, err := o.errand(strings.Join(args, " "))
			if err != nil {
				return err
			}
			return a.kickoff(cmd.Context(), errand, o.speed)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.issue, "issue", "", "work on issue `N`")
	flags.StringVar(&o.verify, "verify", "", "`LEVEL`: local, ci or thorough (default: kickoff_verification)")
	flags.StringVar(&o.model, "model", "", "the `MODEL` (default: sentinel.default_agent.model)")
	flags.StringVar(&o.timeout, "timeout", "", "a `TIME` such as 90s or 1h, or a number of minutes")
	flags.IntVar(&o.speed, "speed", 1, "as for run, when no daemon is up")
	return cmd
}

func (o kickoffOptions) errand(task string) (orchestrator.Errand, error) {
	e := orchestrator.Errand{Task: strings.TrimSpace(task), Manual: core.Manual{Model: o.model, Level: config.Level(strings.ToLower(o.verify))}}
	if (e.Task == "") == (o.issue == "") {
		return e, errors.New(`give either a task, as in sentinel kickoff "Add a --quiet flag", or --issue N`)
	}
	if o.issue != "" {
		var ok bool
		if e.Issue, ok = issueNumber(o.issue); !ok {
			return e, fmt.Errorf("--issue is %q; use an issue's number or URL", o.issue)
		}
	}
	if !slices.Contains([]config.Level{"", config.Local, config.CI, config.Thorough}, e.Manual.Level) {
		return e, fmt.Errorf("--verify is %q; use local, ci or thorough", o.verify)
	}
	if timeout := o.timeout; timeout != "" {
		if _, err := strconv.ParseFloat(timeout, 64); err == nil {
			timeout += "m"
		}
		if e.Manual.Timeout, _ = time.ParseDuration(timeout); e.Manual.Timeout < time.Second {
			return e, fmt.Errorf("--timeout is %q; use a time such as 90s or 1h, or a number of minutes", o.timeout)
		}
	}
	return e, nil
}

func (a *app) kickoff(ctx context.Context, errand orchestrator.Errand, speed int) (err error) {
	cfg, err := loadConfig(ctx)
	if err != nil {
		return err
	}
	h := &host{options: orchestrator.Options{
		Mode: orchestrator.ByHand, Log: slog.New(newLineHandler(a.err)), Fleet: a.Executor, Stored: func(core.Event) {},
	}}
	if h.project, err = a.project(ctx, cfg, speed); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	before, err := h.ensure(ctx)
	if err != nil {
		return err
	}
	errand.Manual.Checkout = cfg.Root
	id, err := control.Kickoff.Call(ctx, h.project.Dir, errand)
	if err != nil {
		return err
	}
	err = a.see(ctx, h, id, before.State.Seq)
	if ctx.Err() == nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if _, err := control.Cancel.Call(ctx, h.project.Dir, core.Cancel{About: core.About{Signal: id}}); err != nil {
		return err
	}
	return a.see(ctx, h, id, journal.Latest) // only to see the agent gone
}

// see tells a signal's events until it has settled, and returns how it ended.
func (a *app) see(ctx context.Context, h *host, id string, after uint64) error {
	for dir := h.project.Dir; ; {
		snap, err := h.ensure(ctx)
		if err != nil {
			return err
		}
		sig, err := find(ctx, dir, id)
		if err != nil {
			return err
		}
		after, err = eachEvent(ctx, dir, control.Page{Signal: id, After: after}, a.tell(a.err, status.Routine))
		if err != nil {
			return err
		}
		g := snap.State.Global
		view := status.OfSignal(sig, g, a.now())
		switch {
		case sig.Settled() && sig.Phase == core.Succeeded:
			a.announce(view)
			return nil
		case sig.Settled():
			return fmt.Errorf("%s %s: %s", id, sig.Phase, sig.Reason)
		case sig.Phase == core.Queued && (sig.Claim.Holder != "" || g.Pause.Holds(a.now()) || !g.Cap.Until.IsZero()):
			return fmt.Errorf("%s cannot start: %s. It stays queued for the next run or kickoff; `sentinel cancel %[1]s` drops it", id, view.Reason)
		}
		if err := wait(ctx, 25*time.Millisecond); err != nil {
			return err
		}
	}
}

func (a *app) announce(s status.Signal) {
	fmt.Fprintf(a.out, "Evidence: %s\nBranch: %s\n", s.Evidence, s.Branch)
	if s.PullRequest != nil {
		fmt.Fprintf(a.out, "Pull request: %s\n", *s.PullRequest)
	}
}
