package control

import (
	"context"
	"errors"
	"os"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/orchestrator"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
)

// Dashboard is what commands ask of the daemon's dashboard.
type Dashboard interface {
	// Link returns a URL that lets a browser in.
	Link() (string, error)
	// Address is empty when the dashboard is off.
	Address() string
}

// service is what operations work on.
type service struct {
	journal journal.Journal
	submit  func(context.Context, core.Input) error
	// engine is nil when no daemon is up, and only then is dir set.
	engine    *orchestrator.Engine
	dir       statedir.Dir
	dashboard Dashboard
}

func (s service) daemon() *Daemon {
	if s.engine == nil {
		return nil
	}
	d := &Daemon{PID: os.Getpid(), Polling: s.engine.Mode != orchestrator.ByHand}
	if s.dashboard != nil {
		d.Dashboard = s.dashboard.Address()
	}
	return d
}

// config returns the settings in force or, with no daemon, those that the next would read.
func (s service) config(ctx context.Context) (config.Config, error) {
	if s.engine != nil {
		return s.engine.Config(), nil
	}
	root, err := mirror.Top(ctx, ".")
	if err != nil {
		return config.Config{}, err
	}
	return config.Load(root)
}

// execute reaches runs through the daemon, which alone can reach a fleet, or
// else through this machine's pool.
func (s service) execute(use func(dispatch.Executor) error) error {
	if s.engine != nil {
		return use(s.engine.Executor())
	}
	pool, err := dispatch.NewPool(dispatch.Options{StateDir: string(s.dir)})
	if err != nil {
		return err
	}
	return errors.Join(use(pool), pool.Close())
}
