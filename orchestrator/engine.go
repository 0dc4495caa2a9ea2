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
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/hookgate"
	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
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
	// Stored is called with each event once it is durable.
	Stored func(core.Event)
}

// Engine is a running sentinel. It owns the state folder.
type Engine struct {
	*Project
	Options
	lock    io.Closer
	journal journal.Journal
	policy  hookgate.Policy
	pool    *dispatch.Pool
	mirror  *mirror.Mirror
	loop    *loop
	hub     *hub
	// running ends with Run, and stop ends it.
	running context.Context
	stop    context.CancelCauseFunc
}

// readerPatience outlasts any command that has the ledger open to read it.
const readerPatience = 30 * time.Second

// Open checks that everything needed is there, and takes over the state folder.
func Open(ctx context.Context, p *Project, o Options) (_ *Engine, err error) {
	e := &Engine{Project: p, Options: o}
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
	if e.journal.Ledger, err = ledger.Open(p.Dir.Ledger(), readerPatience); err != nil {
		return nil, err
	}
	state, err := e.journal.Load()
	if err != nil {
		return nil, err
	}
	e.policy, err = hookgate.Freeze(p.Config)
	missing := errors.Join(err, dispatch.Preflight(ctx, p.Config, os.Environ()))
	if o.Mode != ByHand {
		missing = errors.Join(missing, p.noGitHub)
	}
	if missing != nil {
		return nil, missing
	}
	if e.mirror, err = p.openMirror(); err != nil {
		return nil, err
	}
	if e.pool, err = p.openPool(); err != nil {
		return nil, err
	}
	rules := p.rules()
	rules.ByHand = o.Mode == ByHand
	e.loop = newLoop(e.journal, state, rules, o, e.perform)
	return e, nil
}

// errStopped is the cause of an orderly end.
var errStopped = errors.New("sentinel has stopped")

// Run works until ctx ends, Stop is called, or the mode says so. Live agents go
// on, and the next engine adopts them. serve runs beside it, to take commands.
func (e *Engine) Run(ctx context.Context, serve func(context.Context) error) error {
	running, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(errStopped)
	defer context.AfterFunc(ctx, func() { stop(errStopped) })()
	e.running, e.stop, e.hub = running, stop, &hub{engine: e}

	jobs := []func(context.Context) error{e.loop.run, serve, e.watchCI, e.keepHouse}
	if e.Mode != ByHand {
		jobs = append(jobs, e.pollOnSchedule)
	}
	var group errgroup.Group
	for _, job := range jobs {
		group.Go(func() error {
			if err := job(running); err != nil {
				stop(err)
			}
			return nil
		})
	}
	_ = group.Wait()
	if cause := context.Cause(running); !errors.Is(cause, errStopped) {
		return cause
	}
	return nil
}

// Stop ends Run. With now, it first ends the live agents, whose signals queue
// again with no attempt used.
func (e *Engine) Stop(ctx context.Context, now bool) error {
	if now {
		return e.loop.drain(ctx)
	}
	e.stop(errStopped)
	return nil
}

// Submit hands the core an input, and returns once its events are durable.
func (e *Engine) Submit(ctx context.Context, in core.Input) error { return e.loop.submit(ctx, in) }

// Journal returns the ledger, to read.
func (e *Engine) Journal() journal.Journal { return e.journal }

// Close gives up the state folder.
func (e *Engine) Close() error {
	var errs []error
	if e.pool != nil {
		errs = append(errs, e.pool.Close())
	}
	if e.journal.Ledger != nil {
		errs = append(errs, e.journal.Close())
	}
	return errors.Join(append(errs, e.lock.Close())...)
}

// perform carries out one effect. It gives up only when ctx ends.
func (e *Engine) perform(ctx context.Context, w *worker, effect core.Effect) error {
	switch effect := effect.(type) {
	case core.Attend:
		return e.attend(ctx, w, effect)
	case core.Stop:
		if err := e.pool.Cancel(effect.Run); err != nil {
			return err
		}
		<-ctx.Done() // owed until the run has ended
	case core.Take:
		return e.take(ctx, w, effect)
	case core.Send:
		return e.send(ctx, w, effect)
	}
	return nil
}
