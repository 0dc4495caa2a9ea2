// Package orchestrator drives the core. One loop stores the core's events, and
// then hands what is owed to workers, whose results come back as inputs. The
// rules are in core; this package only carries them out.
package orchestrator

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
)

// Mode says how much an engine takes on, and when it ends.
type Mode int

const (
	// Daemon polls on schedule until it is stopped.
	Daemon Mode = iota
	// Once polls once, and ends when nothing more can be done now.
	Once
	// ByHand does not poll, and starts only what an operator asks for.
	ByHand
)

// Options configure an engine.
type Options struct {
	Mode Mode
	Log  *slog.Logger
	// Stored is called on the loop with each event, once it is durable. It must not block.
	Stored func(core.Event)
	// Fleet makes the executor for a config that names a fleet. It is nil in a
	// program that has none.
	Fleet func(config.Config, dispatch.Options) (dispatch.Executor, error)
}

// Engine is a running sentinel. It owns the state folder.
type Engine struct {
	Options
	Dir statedir.Dir

	lock     io.Closer
	journal  journal.Journal
	executor dispatch.Executor
	loop     *loop
	// running ends with Run, and stop ends it.
	running context.Context
	stop    context.CancelCauseFunc

	shift atomic.Pointer[shift]
	// reloading guards the change of shift.
	reloading sync.Mutex
	badReload atomic.Pointer[badReload]
}

// readerPatience outlasts any command that has the ledger open to read it.
const readerPatience = 30 * time.Second

// checkedEvents is how many of the newest events are checked at the start.
const checkedEvents = 1000

// Open checks that everything needed is there, and takes over the state folder.
func Open(ctx context.Context, p *Project, o Options) (_ *Engine, err error) {
	e := &Engine{Options: o, Dir: p.Dir}
	e.running, e.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	name := "sentinel run"
	if o.Mode == ByHand {
		name = "sentinel kickoff"
	}
	if e.lock, err = p.Dir.Lock(name); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, e.Close())
		}
	}()
	if err := e.check(ctx, p); err != nil {
		return nil, err
	}
	if e.journal, err = journal.Open(p.Dir.Ledger(), readerPatience); err != nil {
		return nil, err
	}
	state, err := e.journal.Load()
	if err != nil {
		return nil, err
	}
	// Checking every event would make the start grow with history.
	if _, err := e.journal.Entries("", state.Seq-min(state.Seq, checkedEvents), checkedEvents); err != nil {
		return nil, err
	}
	if e.executor, err = e.openExecutor(p); err != nil {
		return nil, err
	}
	if err := e.setStraysAside(ctx); err != nil {
		return nil, err
	}
	first, err := newShift(e, p, state.Global)
	if err != nil {
		return nil, err
	}
	e.shift.Store(first)
	e.loop = newLoop(e.journal, state, first.rules(), o, func(ctx context.Context, w *worker, effect core.Effect) error {
		return e.shift.Load().perform(ctx, w, effect)
	})
	e.loop.chores = len(first.repos) + 1
	return e, nil
}

// check names everything that is missing.
func (e *Engine) check(ctx context.Context, p *Project) (missing error) {
	switch fleet := p.Config.Sentinel.Fleet.Address; {
	case fleet == "":
		missing = dispatch.Preflight(ctx, p.Config, os.Environ())
	case e.Fleet == nil:
		missing = errors.New("sentinel.fleet.address is set, and only the sentinel-fleet program can use a fleet; run `sentinel-fleet run`")
	}
	if e.Mode != ByHand {
		missing = errors.Join(missing, p.noGitHub)
	}
	return missing
}

func (e *Engine) openExecutor(p *Project) (dispatch.Executor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	o := dispatch.Options{StateDir: string(p.Dir), Executable: self, Speed: p.Speed, Environ: os.Environ(), Secrets: p.secrets}
	if p.Config.Sentinel.Fleet.Address != "" {
		return e.Fleet(p.Config, o)
	}
	pool, err := dispatch.NewPool(o)
	if err != nil {
		return nil, err
	}
	return pool, nil
}

// errStopped is the cause of an orderly end.
var errStopped = errors.New("sentinel has stopped")

// Job runs beside the engine until its ctx ends. An error stops the engine.
type Job = func(context.Context) error

// Run works until ctx ends, Stop is called, or the mode says so. Live agents go
// on, and the next engine adopts them.
func (e *Engine) Run(ctx context.Context, beside ...Job) error {
	defer context.AfterFunc(ctx, func() { e.stop(errStopped) })()
	capacity := e.shift.Load().capacity(e.running)
	loop := func(ctx context.Context) error {
		e.loop.run(ctx, e.stop, core.Started{}, capacity)
		return nil
	}
	e.together(e.running, append(beside, loop, e.workShifts)...)
	if cause := context.Cause(e.running); !errors.Is(cause, errStopped) {
		return cause
	}
	return nil
}

// together runs jobs until all have ended.
func (e *Engine) together(ctx context.Context, jobs ...Job) {
	var group sync.WaitGroup
	for _, job := range jobs {
		group.Go(func() {
			if err := job(ctx); err != nil && ctx.Err() == nil {
				e.stop(err)
			}
		})
	}
	group.Wait()
}

// Close gives up the state folder.
func (e *Engine) Close() error {
	e.stop(errStopped)
	var errs []error
	if e.executor != nil {
		errs = append(errs, e.executor.Close())
	}
	if e.journal.Ledger != nil {
		errs = append(errs, e.journal.Close())
	}
	return errors.Join(append(errs, e.lock.Close())...)
}
