package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"sentinel/internal/config"
	"sentinel/internal/timer"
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
			errand, issue, err := o.errand(strings.Join(args, " "))
			if err != nil {
				return err
			}
			return a.kickoff(cmd.Context(), errand, issue, o.speed)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.issue, "issue", "", "work on `ISSUE`: its number or URL")
	flags.StringVar(&o.verify, "verify", "", "`LEVEL`: local, ci or thorough (default: kickoff_verification)")
	flags.StringVar(&o.model, "model", "", "the `MODEL` (default: sentinel.default_agent.model)")
	flags.StringVar(&o.timeout, "timeout", "", "a `TIME` such as 90s or 1h, or a number of minutes")
	speedFlag(cmd, &o.speed, "divide waits by `N` as run does, when no daemon is up")
	offer(cmd, "verify", string(config.Local), string(config.CI), string(config.Thorough))
	return cmd
}

func (o kickoffOptions) errand(task string) (e orchestrator.Errand, issue issueAddress, _ error) {
	e = orchestrator.Errand{Task: strings.TrimSpace(task), Manual: core.Manual{Model: o.model, Level: config.Level(strings.ToLower(o.verify))}}
	if (e.Task == "") == (o.issue == "") {
		return e, issue, errors.New(`give either a task, as in sentinel kickoff "Add a --quiet flag", or --issue N`)
	}
	if o.issue != "" {
		var ok bool
		if issue, ok = parseIssue(o.issue); !ok {
			return e, issue, fmt.Errorf("--issue is %q; use an issue's number or URL", o.issue)
		}
	}
	if !slices.Contains([]config.Level{"", config.Local, config.CI, config.Thorough}, e.Manual.Level) {
		return e, issue, fmt.Errorf("--verify is %q; use local, ci or thorough", o.verify)
	}
	if timeout := o.timeout; timeout != "" {
		if _, err := strconv.ParseFloat(timeout, 64); err == nil {
			timeout += "m"
		}
		if e.Manual.Timeout, _ = time.ParseDuration(timeout); e.Manual.Timeout < time.Second {
			return e, issue, fmt.Errorf("--timeout is %q; use a time such as 90s or 1h, or a number of minutes", o.timeout)
		}
	}
	return e, issue, nil
}

func (a *app) kickoff(ctx context.Context, errand orchestrator.Errand, issue issueAddress, speed int) (err error) {
	cfg, err := loadConfig(ctx)
	if err != nil {
		return err
	}
	k := &kickoff{app: a, shown: a.progress()}
	log := textLog(k.shown.screen)
	k.options = orchestrator.Options{Mode: orchestrator.ByHand, Log: log, Fleet: a.Executor, Stored: func(core.Event) {}}
	if k.project, err = project(ctx, cfg, speed, log); err != nil {
		return err
	}
	dir := k.project.Dir
	repo, err := a.repoOf(ctx, dir, issue)
	if err != nil {
		return err
	}
	errand.Issue, errand.Repo, errand.Manual.Checkout = issue.number, repo.Name, cfg.Root
	k.doing.Store(new("getting ready"))
	stop := k.shown.follow(ctx, dir, log, func() string { return *k.doing.Load() })
	defer func() { err = errors.Join(err, k.close()) }()
	result, err := k.work(ctx, errand)
	if stop(); err != nil {
		return err
	}
	a.say("Evidence: %s", result.Evidence)
	a.say("Branch: %s", result.Branch)
	if result.PullRequest != nil {
		a.say("Pull request: %s", *result.PullRequest)
	}
	return nil
}

// kickoff sees one errand through.
type kickoff struct {
	*app
	host
	shown progress
	doing atomic.Pointer[string]
	// began is the last event before the errand.
	began uint64
}

// work cancels the errand if it is interrupted.
func (k *kickoff) work(ctx context.Context, errand orchestrator.Errand) (result status.Signal, _ error) {
	before, err := k.ensure(ctx)
	if err != nil {
		return result, err
	}
	k.began = before.Seq
	if errand.Repo == before.Global.Repos[""].Name {
		errand.Repo = "" // a task may name the checkout's own
	}
	t := target{dir: k.project.Dir, Signal: new(core.Signal)}
	if t.ID, err = control.Kickoff.Call(ctx, t.dir, errand); err != nil {
		return result, err
	}
	events := &feed{dir: t.dir, page: journal.Page{Signal: t.ID, After: k.began}, use: narrator(k.shown.screen, status.Routine)}
	if result, err = k.see(ctx, t, events); ctx.Err() == nil {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	if _, err := control.Cancel.Call(ctx, t.dir, core.Cancel{About: t.about()}); err != nil {
		return result, err
	}
	return k.see(ctx, t, events) // only to see the agent gone
}

// see tells a signal's events until it has settled, and returns how it ended.
func (k *kickoff) see(ctx context.Context, t target, events *feed) (view status.Signal, _ error) {
	for {
		p, err := pulse(ctx, t.dir)
		if err == nil {
			err = t.again(ctx)
		}
		if err == nil {
			err = events.catchUp(ctx)
		}
		if err != nil {
			return view, err
		}
		g := p.Global
		view = status.OfSignal(t.Signal, g, k.now())
		k.doing.Store(new(listed(t.ID+" is "+string(view.State), view.Reason)))
		switch {
		case t.Settled() && t.Phase == core.Succeeded:
			return view, nil
		case t.Settled():
			return view, fmt.Errorf("%s %s: %s%s", t.ID, t.Phase, t.Reason,
				only(t.Phase == core.Failed, fmt.Sprintf("\n`sentinel show %s` has the evidence, and `sentinel logs %[1]s` the transcript", t.ID)))
		case t.Phase == core.Queued && (t.Claim.Holder != "" || g.Pause.Holds(k.now()) || !g.Cap.Until.IsZero()):
			return view, fmt.Errorf("%s cannot start: %s. It stays queued for the next run or kickoff; `sentinel cancel %[1]s` drops it", t.ID, view.Reason)
		}
		if p.Daemon == nil {
			if err := k.takeOver(ctx); err != nil {
				return view, err
			}
		}
		if err := timer.Sleep(ctx, 50*time.Millisecond); err != nil {
			return view, err
		}
	}
}

// takeOver runs the engine once the last one has gone, unless that would start
// the agents that `stop --now` has ended, this errand's or another's.
func (k *kickoff) takeOver(ctx context.Context) error {
	since := feed{dir: k.project.Dir, page: journal.Page{After: k.began}, use: func(lines []byte) error {
		for line := range bytes.Lines(lines) {
			if gjson.GetBytes(line, "type").Str == new(core.RunStopping).Type() {
				return errStopped
			}
		}
		return nil
	}}
	if err := since.catchUp(ctx); err != nil {
		return err
	}
	_, err := k.ensure(ctx)
	return err
}
