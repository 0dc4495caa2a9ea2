// Package control is how commands reach a repository's state: through the
// daemon's Unix socket when one is up, and otherwise through the ledger file.
// Each operation is written once and runs on either side.
package control

import (
	"context"
	"errors"

	"sentinel/dispatch"
	"sentinel/orchestrator"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/stats"
	"sentinel/orchestrator/status"
)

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

// Raw is a result that is large and already encoded, and so crosses the socket as it is.
type Raw []byte

// Pulse is the little that can be read in constant time.
type Pulse struct {
	// Seq is the number of the last event.
	Seq    uint64
	Global core.Global
	// Daemon is nil when none is up.
	Daemon *Daemon
}

// Daemon describes the process that owns the state folder.
type Daemon struct {
	PID int `json:"pid"`
	// Polling is false for one that only serves a kickoff.
	Polling bool `json:"polling"`
	// Dashboard is where the dashboard and /metrics listen, if they do.
	Dashboard string `json:"dashboard,omitempty"`
}

// Span selects statistics.
type Span struct {
	// Repo is a repository's ID, or 0 for all.
	Repo int64
	Days int
}

// Message is a line for a live run's agent.
type Message struct{ Run, Text string }

// maxFound is far above the signals that share an issue's number.
const maxFound = 500

// The operations.
var (
	Ping = Op[None, Pulse]{"ping", reads, func(_ context.Context, s service, _ None) (p Pulse, err error) {
		p.Daemon = s.daemon()
		p.Global, p.Seq, err = s.journal.Global()
		return p, err
	}}
	// State takes whether to include the closed signals.
	State = Op[bool, *core.State]{"state", reads, func(_ context.Context, s service, closed bool) (*core.State, error) {
		if closed {
			return s.journal.LoadAll()
		}
		return s.journal.Load()
	}}
	// Status returns the JSON of an Overview.
	Status = Op[Query, Raw]{"status", reads, overview}
	// Find takes the start of an ID.
	Find = Op[string, []*core.Signal]{"find", reads, func(_ context.Context, s service, prefix string) ([]*core.Signal, error) {
		return s.journal.FirstMatching(prefix, maxFound)
	}}
	// Show takes an ID.
	Show  = Op[string, status.Story]{"show", reads, story}
	Stats = Op[Span, stats.Report]{"stats", reads, func(_ context.Context, s service, span Span) (stats.Report, error) {
		return s.journal.Stats(span.Repo, span.Days, journal.Now())
	}}
	// Events returns a journal.Entry on each line.
	Events = Op[journal.Page, Raw]{"events", reads, func(_ context.Context, s service, p journal.Page) (Raw, error) {
		return s.journal.Lines(p)
	}}
	// Transcript takes a run's ID, and returns the path of its log.
	Transcript = Op[string, string]{"transcript", reads, func(_ context.Context, s service, run string) (path string, err error) {
		err = s.execute(func(e dispatch.Executor) error {
			path = e.LogPath(run)
			return nil
		})
		return path, err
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
	Say       = Op[Message, None]{"say", writes, func(_ context.Context, s service, m Message) (None, error) {
		return None{}, s.execute(func(e dispatch.Executor) error { return e.Say(m.Run, m.Text) })
	}}

	// Link returns the URL that opens the dashboard.
	Link = Op[None, string]{"dashboard", needsDaemon, func(_ context.Context, s service, _ None) (string, error) {
		if s.dashboard == nil {
			return "", errors.New("only `sentinel run` without --once has a dashboard")
		}
		return s.dashboard.Link()
	}}
	// Kickoff returns the signal's ID.
	Kickoff = Op[orchestrator.Errand, string]{"kickoff", needsDaemon, func(ctx context.Context, s service, errand orchestrator.Errand) (string, error) {
		return s.engine.Kickoff(ctx, errand)
	}}
	// Reload returns the new config's warnings.
	Reload = Op[None, []string]{"reload", needsDaemon, func(ctx context.Context, s service, _ None) ([]string, error) {
		return reload(ctx, s.engine)
	}}
	// Stop takes whether to end the agents too.
	Stop = Op[bool, None]{"stop", needsDaemon, func(ctx context.Context, s service, now bool) (None, error) {
		return None{}, s.engine.Stop(ctx, now)
	}}
)

func served() []handler {
	return []handler{
		Ping, State, Status, Find, Show, Stats, Events, Transcript, Verify, Backup,
		Cancel, Retry, SetPaused, Interrupt, Say, Link, Kickoff, Reload, Stop,
	}
}

func command[In core.Input](name string) Op[In, None] {
	return Op[In, None]{name, writes, func(ctx context.Context, s service, in In) (None, error) { return None{}, s.submit(ctx, in) }}
}

// ErrDown is the answer to an operation that needs a daemon when none is up.
var ErrDown = errors.New("sentinel is not running; `sentinel run` starts it")

// ErrNoLedger is the answer before sentinel has first run.
var ErrNoLedger = errors.New("there is no ledger yet; `sentinel run` or `sentinel kickoff` starts one")
