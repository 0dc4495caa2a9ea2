package boardtest

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// Engine has an orchestrator.Engine's methods for reading. It stores commands, and
// carries nothing out.
type Engine struct {
	*Ledger
	// Settings, Note and Halt must be set before the engine is in use.
	Settings config.Config
	Note     string
	Halt     core.Trouble
	// Reads counts the calls of Journal.
	Reads atomic.Int64

	pool    *dispatch.Pool
	mu      sync.Mutex
	changed chan struct{}
}

// NewEngine returns one with the default settings and an empty ledger.
func NewEngine(t testing.TB) *Engine {
	t.Helper()
	dir := t.TempDir()
	e := &Engine{Ledger: OpenLedger(t, filepath.Join(dir, "ledger.db")), changed: make(chan struct{})}
	t.Cleanup(e.Close)
	var err error
	e.Settings, err = config.Load(dir)
	e.check(err)
	e.pool, err = dispatch.NewPool(dispatch.Options{StateDir: dir})
	e.check(err)
	t.Cleanup(func() { e.check(e.pool.Close()) })
	return e
}

func (e *Engine) Journal() journal.Journal {
	e.Reads.Add(1)
	return e.journal
}

func (e *Engine) Executor() dispatch.Executor                  { return e.pool }
func (e *Engine) Config() config.Config                        { return e.Settings }
func (e *Engine) ConfigNote() string                           { return e.Note }
func (e *Engine) Halted() core.Trouble                         { return e.Halt }
func (e *Engine) Diff(context.Context, string) (string, error) { return "", nil }

func (e *Engine) Changed() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.changed
}

func (e *Engine) View(_ context.Context, read func(*core.State)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	read(e.state)
	return nil
}

func (e *Engine) Submit(_ context.Context, in core.Input) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	events, err := e.journal.Step(e.state, core.Rules{}, in, journal.Now())
	if err != nil {
		return err
	}
	defer close(e.changed)
	e.changed = make(chan struct{})
	return e.journal.Commit(e.state, events)
}
