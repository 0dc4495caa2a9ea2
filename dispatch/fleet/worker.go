package fleet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/internal/timer"
)

const sweepInterval = 10 * time.Minute

// WorkerOptions configure a worker. The caller must own the state folder.
type WorkerOptions struct {
	dispatch.Options
	// Config gives the fleet's address, and the sandbox, retention and MCP
	// servers of this machine.
	Config config.Config
	Name   string
	// Slots is how many runs it carries out at once.
	Slots int
	Log   *slog.Logger
}

// machine is a running worker.
type machine struct {
	WorkerOptions
	service service
	pool    *dispatch.Pool
	mirrors *mirrors
	secrets *redact.Redactor
	// busy holds the ids of the runs under way.
	busy sync.Map
}

// Work carries out a fleet's runs until ctx ends. It then takes no more, and
// returns once those under way have been reported.
func Work(ctx context.Context, o WorkerOptions) error {
	m := &machine{WorkerOptions: o, mirrors: newMirrors(o.StateDir, o.Config.Root, o.Environ)}
	secrets, err := serverSecrets(o.Config.Root)
	if err != nil {
		return err
	}
	o.Secrets = slices.Concat(o.Secrets, secrets, []string{apiKey(o.Environ), m.mirrors.token})
	m.secrets = redact.New(o.Secrets...)
	if m.pool, err = dispatch.NewPool(o.Options); err != nil {
		return err
	}
	defer m.pool.Close()
	// Their runs were lost with the last process, and nobody will read their results.
	if err := m.pool.CancelAll(); err != nil {
		return fmt.Errorf("stop the agents that an earlier worker left: %w", err)
	}
	if m.service, err = connect(o.Config.Sentinel.Fleet, o.Environ, o.Name, slog.New(quiet{o.Log.Handler()})); err != nil {
		return err
	}
	defer m.service.Close()
	if !m.awaitService(ctx) {
		return nil
	}
	return m.serve(ctx)
}

// awaitService reports whether Temporal answered before ctx ended.
func (m *machine) awaitService(ctx context.Context) bool {
	for said := ""; ctx.Err() == nil; _ = timer.Sleep(ctx, retryPause) {
		_, err := m.service.pollers(ctx)
		if err == nil {
			return true
		}
		if err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			m.Log.Warn("waiting: " + said)
		}
	}
	return false
}

func (m *machine) serve(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := worker.New(m.service.Client, m.service.TaskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: m.Slots,
		WorkerStopTimeout:                  runLimit,
		// Any worker can carry on another's workflow, so a dead one is not waited for.
		StickyScheduleToStartTimeout: time.Second,
		// The detector takes a machine that its agents keep busy for a deadlock.
		DeadlockDetectionTimeout: time.Minute,
		OnFatalError:             stop,
	})
	w.RegisterWorkflowWithOptions(attemptWorkflow, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(m.carryOut, activity.RegisterOptions{Name: activityName})
	if err := w.Start(); err != nil {
		return err
	}
	m.Log.Info("taking runs", "worker", m.Name, "slots", m.Slots, "address", m.service.Address, "task_queue", m.service.TaskQueue)
	for m.sweep(ctx); timer.Sleep(ctx, sweepInterval) == nil; {
		m.sweep(ctx)
	}
	m.Log.Info("draining: runs under way will finish, and no more are taken")
	w.Stop()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

func (m *machine) sweep(ctx context.Context) {
	busy := func(id string) bool {
		_, found := m.busy.Load(id)
		return found
	}
	if err := errors.Join(m.pool.Sweep(busy, m.Config.Sentinel.Retention), m.mirrors.tidy(ctx)); err != nil && ctx.Err() == nil {
		m.Log.Warn("old runs could not be cleared away", "error", err)
	}
}

// quiet passes on only the SDK's warnings and errors.
type quiet struct{ slog.Handler }

func (quiet) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (q quiet) WithAttrs(attrs []slog.Attr) slog.Handler { return quiet{q.Handler.WithAttrs(attrs)} }
