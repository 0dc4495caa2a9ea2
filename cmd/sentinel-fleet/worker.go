package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/dispatch"
	"sentinel/dispatch/fleet"
	"sentinel/internal/config"
	"sentinel/internal/text"
	"sentinel/orchestrator/statedir"
)

const maxSlots, maxNameBytes = 100, 100

func workerCommand() *cobra.Command {
	var o fleet.WorkerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Carry out a fleet's runs on this machine",
		Long: `Carry out a fleet's runs on this machine.

Start it in a clone of the repository, or in any folder with a ` + config.File + `.
On SIGTERM or Ctrl-C it finishes its runs and takes no more; a second signal ends it at once.`,
		Example: "  sentinel-fleet worker --slots 8",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return work(cmd.Context(), o)
		},
	}
	host, _ := os.Hostname()
	cmd.Flags().IntVar(&o.Slots, "slots", 3, "carry out `N` runs at once")
	cmd.Flags().StringVar(&o.Name, "name", host, "what status and logs call this worker")
	return cmd
}

func work(ctx context.Context, o fleet.WorkerOptions) (err error) {
	if o.Slots < 1 || o.Slots > maxSlots {
		return fmt.Errorf("--slots is %d; use 1 to %d", o.Slots, maxSlots)
	}
	if strings.TrimSpace(o.Name) == "" || len(o.Name) > maxNameBytes || text.Line(o.Name) != o.Name {
		return fmt.Errorf("--name is %q; use one line of up to %d characters", o.Name, maxNameBytes)
	}
	if o.Config, err = workerConfig(); err != nil {
		return err
	}
	o.Environ = os.Environ()
	if err := dispatch.Preflight(ctx, o.Config, o.Environ); err != nil {
		return err
	}
	if o.Executable, err = os.Executable(); err != nil {
		return err
	}
	dir, err := statedir.Chosen()
	if dir == "" && err == nil {
		dir, err = statedir.Default("worker-" + o.Name)
	}
	if err != nil {
		return err
	}
	lock, err := dir.Lock("sentinel-fleet worker")
	if err != nil {
		return err
	}
	defer lock.Close()
	// A worker stops every agent that it finds in its folder.
	if _, err := os.Stat(dir.Ledger()); err == nil {
		return fmt.Errorf("%s is a daemon's state folder; give the worker its own with %s", dir, statedir.Variable)
	}
	o.StateDir = string(dir)
	return fleet.Work(ctx, o)
}

func workerConfig() (config.Config, error) {
	here, err := os.Getwd()
	if err != nil {
		return config.Config{}, err
	}
	root, ok := config.Find(here)
	if !ok {
		return config.Config{}, fmt.Errorf("there is no %s in %s or above it; start the worker in a clone of the repository", config.File, here)
	}
	cfg, err := config.Load(root)
	if err == nil && cfg.Sentinel.Fleet.Address == "" {
		err = fmt.Errorf("sentinel.fleet.address is not set; set it to Temporal's host:port in %s", config.LocalFile)
	}
	return cfg, err
}
