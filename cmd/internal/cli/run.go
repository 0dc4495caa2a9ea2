package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sentinel/internal/config"
	"sentinel/orchestrator"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard"
	"sentinel/orchestrator/rest"
)

type runOptions struct {
	once, detach, dryRun bool
	speed                int
	logFormat            string
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Poll for labelled issues and work on them",
		Long: `Poll for labelled issues and work on them.

Agents outlive this process: after Ctrl-C or a crash, the next run adopts them.
SIGHUP reloads the config.`,
		Example: `  sentinel run
  sentinel run --detach --log-format json
  sentinel run --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.run(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.once, "once", false, "poll once, and exit when nothing is queued, running or waiting to be posted")
	flags.BoolVar(&o.detach, "detach", false, "run in the background, logging to the state folder")
	flags.BoolVar(&o.dryRun, "dry-run", false, "poll once and say what would happen; store, launch and post nothing")
	speedFlag(cmd, &o.speed, "divide timeouts, cooldowns, back-offs and write pacing by `N`, for rehearsals")
	flags.StringVar(&o.logFormat, "log-format", "text", "the log's `FORMAT`: text or json")
	offer(cmd, "log-format", "text", "json")
	cmd.MarkFlagsMutuallyExclusive("detach", "dry-run")
	return cmd
}

func (a *app) run(ctx context.Context, o runOptions) error {
	shown := a.progress()
	switch o.logFormat {
	case "text":
		return a.serve(ctx, o, textLog(shown.screen), shown)
	case "json":
		log := jsonLog(a.err)
		if err := a.serve(ctx, o, log, progress{}); err != nil {
			log.Error("sentinel has stopped", "error", err)
			return errTold
		}
		return nil
	}
	return fmt.Errorf("--log-format is %q; use text or json", o.logFormat)
}

func (a *app) serve(ctx context.Context, o runOptions, log *slog.Logger, shown progress) error {
	// From the very start, a hangup must not end a daemon.
	hangups := make(chan os.Signal, 1)
	if !o.once && !o.dryRun {
		signal.Notify(hangups, syscall.SIGHUP)
		defer signal.Stop(hangups)
	}
	cfg, err := loadConfig(ctx)
	if err != nil {
		return err
	}
	if !cfg.Sentinel.Enabled {
		// One of them may be that the overlay hides the key.
		for _, warning := range cfg.Warnings {
			log.Warn(warning)
		}
		return fmt.Errorf("sentinel.enabled is not true in %s; run `sentinel init --enable`", config.File)
	}
	p, err := project(ctx, cfg, o.speed, log)
	switch {
	case err != nil:
		return err
	case o.dryRun:
		return a.preview(ctx, p, shown)
	case o.detach:
		return a.detach(ctx, p.Dir, o)
	}
	options := orchestrator.Options{Mode: orchestrator.Daemon, Log: log, Fleet: a.Executor, Stored: logEvents(log)}
	if o.once {
		options.Mode = orchestrator.Once
	}
	engine, err := orchestrator.Open(ctx, p, options)
	if err != nil {
		return err
	}
	if o.once {
		return errors.Join(once(ctx, engine, shown), engine.Close())
	}
	log.Info(fmt.Sprintf("polling %s for %q, with state in %s", cfg.Sentinel.Schedule, cfg.Sentinel.Labels.Labels, p.Dir))
	board := dashboard.New(engine, log)
	err = engine.Run(ctx, control.Serve(engine, board), board.Serve, control.ReloadOn(engine, hangups), logFetches(engine), rest.Between(engine.Changed))
	return errors.Join(err, engine.Close())
}

func once(ctx context.Context, engine *orchestrator.Engine, shown progress) error {
	err := engine.Run(ctx, control.Serve(engine, nil), func(ctx context.Context) error {
		defer shown.follow(ctx, engine.Dir, engine.Log, func() string { return workLeft(ctx, engine) })()
		<-ctx.Done()
		return nil
	})
	if err == nil && ctx.Err() != nil {
		return errors.New("interrupted; agents go on, and the next run adopts them")
	}
	return err
}

func workLeft(ctx context.Context, engine *orchestrator.Engine) string {
	counted := make(chan map[core.Phase]int, 1)
	err := engine.View(ctx, func(state *core.State) {
		open := map[core.Phase]int{}
		for _, sig := range state.Signals {
			open[sig.Phase]++
		}
		counted <- open
	})
	if err != nil {
		return ""
	}
	return cmp.Or(countStates(<-counted), "talking to GitHub")
}
