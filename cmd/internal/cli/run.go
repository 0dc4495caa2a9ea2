package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"sentinel/internal/config"
	"sentinel/orchestrator"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

type runOptions struct {
	once, detach, dryRun bool
	speed                int
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Poll for labelled issues and work on them",
		Long: `Poll for labelled issues and work on them.

Agents outlive this process: after Ctrl-C or a crash, the next run adopts them.`,
		Example: `  sentinel run
  sentinel run --detach
  sentinel run --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.run(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.once, "once", false, "poll once, and exit when nothing is queued, running or waiting to be posted")
	flags.BoolVar(&o.detach, "detach", false, "run in the background, logging to the state folder")
	flags.BoolVar(&o.dryRun, "dry-run", false, "poll once and say what would happen; store, launch and post nothing")
	flags.IntVar(&o.speed, "speed", 1, "divide timeouts, cooldowns, back-offs and write pacing by `N`, for rehearsals")
	cmd.MarkFlagsMutuallyExclusive("detach", "dry-run")
	return cmd
}

func (a *app) run(ctx context.Context, o runOptions) error {
	cfg, err := loadConfig(ctx)
	if err != nil {
		return err
	}
	if !cfg.Sentinel.Enabled {
		return fmt.Errorf("sentinel.enabled is not true in %s; run `sentinel init --enable`", config.File)
	}
	p, err := a.project(ctx, cfg, o.speed)
	switch {
	case err != nil:
		return err
	case o.dryRun:
		return a.preview(ctx, p)
	case o.detach:
		return a.detach(ctx, p.Dir, o)
	}
	log := slog.New(newLineHandler(a.err))
	options := orchestrator.Options{Mode: orchestrator.Daemon, Log: log, Fleet: a.Executor, Stored: func(e core.Event) {
		if !status.Routine(e) {
			log.Info(status.Narrate(e), signalKey, e.Signal)
		}
	}}
	if o.once {
		options.Mode = orchestrator.Once
	}
	engine, err := orchestrator.Open(ctx, p, options)
	if err != nil {
		return err
	}
	if !o.once {
		log.Info(fmt.Sprintf("polling %s for %q, with state in %s", cfg.Sentinel.Schedule, cfg.Sentinel.Labels.Labels, p.Dir))
	}
	err = errors.Join(engine.Run(ctx, control.Serve(engine)), engine.Close())
	if err == nil && o.once && ctx.Err() != nil {
		return errors.New("interrupted; agents go on, and the next run adopts them")
	}
	return err
}

func (a *app) preview(ctx context.Context, p *orchestrator.Project) error {
	snap, err := snapshot(ctx, p.Dir, -1)
	if err != nil {
		return err
	}
	events, err := p.Preview(ctx, snap.State)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.out, "Dry run: nothing is stored, launched or posted. A poll now would give:")
	shown := 0
	for _, e := range events {
		if e.Signal != "" && !status.Routine(e) {
			shown++
			fmt.Fprintf(a.out, "  %s  %s\n", e.Signal, status.Narrate(e))
		}
	}
	if shown == 0 {
		fmt.Fprintln(a.out, "  nothing new")
	}
	return nil
}
