// Package control is how commands reach a repository's state: through the
// daemon's Unix socket when one is up, and otherwise through the ledger file.
// Each operation is written once and runs on either side.
package control

import (
	"context"
	"errors"
	"os"

	"sentinel/orchestrator"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// service is what operations work on.
type service struct {
	journal journal.Journal
	submit  func(context.Context, core.Input) error
	// engine is nil when no daemon is up.
	engine *orchestrator.Engine
}

// access says what an operation needs when no daemon is up.
type access int

const (
	reads access = iota
	writes
	needsDaemon
)

// Op is an operation, with the types of its argument and its result.
type Op[In, Out any] struct {
	name   string
	access access
	do     func(context.Context, service, In) (Out, error)
}

// None is the argument or result of an operation that has none.
type None struct{}

// Snapshot is the state at one instant.
type Snapshot struct {
	State *core.State
	// More is set when older signals were left out.
	More bool
	// Daemon is nil when none is up.
	Daemon *Daemon
}

// Daemon describes the process that owns the state folder.
type Daemon struct {
	PID int `json:"pid"`
	// Polling is false for one that only serves a kickoff.
	Polling bool `json:"polling"`
}

// Page selects events: those of one signal, or with none named, all.
type Page struct {
	Signal string
	After  uint64
	Limit  int
}

// The operations.
var (
	// State takes how many finished signals to include; a negative number means all.
	State = Op[int, Snapshot]{"state", reads, func(_ context.Context, s service, limit int) (snap Snapshot, err error) {
		if s.engine != nil {
			snap.Daemon = &Daemon{PID: os.Getpid(), Polling: s.engine.Mode != orchestrator.ByHand}
		}
		snap.State, snap.More, err = s.journal.Recent(limit)
		return snap, err
	}}
	// Find takes the start of an ID.
	Find = Op[string, []*core.Signal]{"find", reads, func(_ context.Context, s service, prefix string) ([]*core.Signal, error) {
		return s.journal.Matching(prefix)
	}}
	Events = Op[Page, []journal.Entry]{"events", reads, func(_ context.Context, s service, p Page) ([]journal.Entry, error) {
		return s.journal.Entries(p.Signal, p.After, p.Limit)
	}}
	Verify = Op[None, journal.Tally]{"verify", reads, func(_ context.Context, s service, _ None) (journal.Tally, error) {
		return s.journal.Verify()
	}}
	// Backup takes an absolute path.
	Backup = Op[string, None]{"backup", reads, func(_ context.Context, s service, path string) (None, error) {
		return None{}, s.journal.Backup(path)
	}}

	Cancel    = command[core.Cancel]("cancel")
	Retry     = command[core.Retry]("retry")
	SetPaused = command[core.SetPaused]("pause")
	Interrupt = command[core.Interrupt]("interrupt")

	// Kickoff returns the signal's ID.
	Kickoff = Op[orchestrator.Errand, string]{"kickoff", needsDaemon, func(ctx context.Context, s service, errand orchestrator.Errand) (string, error) {
		return s.engine.Kickoff(ctx, errand)
	}}
	// Reload returns the new config's warnings.
	Reload = Op[None, []string]{"reload", needsDaemon, func(ctx context.Context, s service, _ None) ([]string, error) {
		return s.engine.Reload(ctx)
	}}
	// Stop takes whether to end the agents too.
	Stop = Op[bool, None]{"stop", needsDaemon, func(ctx context.Context, s service, now bool) (None, error) {
		return None{}, s.engine.Stop(ctx, now)
	}}
)

var served = []handler{State, Find, Events, Verify, Backup, Cancel, Retry, SetPaused, Interrupt, Kickoff, Reload, Stop}

func command[In core.Input](name string) Op[In, None] {
	return Op[In, None]{name, writes, func(ctx context.Context, s service, in In) (None, error) { return None{}, s.submit(ctx, in) }}
}

// ErrDown is the answer to an operation that needs a daemon when none is up.
var ErrDown = errors.New("sentinel is not running")

// ErrNoLedger is the answer before sentinel has first run.
var ErrNoLedger = errors.New("there is no ledger yet; `sentinel run` or `sentinel kickoff` starts one")
