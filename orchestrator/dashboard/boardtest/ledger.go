// Package boardtest makes long histories quickly, and an engine that only stores,
// for the tests of the dashboard and the metrics.
package boardtest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/sources"
)

// Ledger is a real ledger, written with no rule applied.
type Ledger struct {
	t       testing.TB
	journal journal.Journal
	state   *core.State
	pending []core.Event
}

// OpenLedger opens or makes the file, which Close gives up.
func OpenLedger(t testing.TB, path string) *Ledger {
	t.Helper()
	l := &Ledger{t: t}
	var err error
	l.journal.Ledger, err = ledger.Open(path, time.Second)
	l.check(err)
	l.state, err = l.journal.Load()
	l.check(err)
	return l
}

// Work is one issue's round, up to a state.
type Work struct {
	// Repo is acme/widgets by default.
	Repo  core.Repository
	Issue int
	Title string
	At    time.Time
	// State is queued, running, succeeded or failed.
	State core.Phase
	// InReview leaves a succeeded round's pull request open.
	InReview bool
	Worker   string
	CostUSD  float64
}

// Add records a piece of work, and returns its signal's ID. Commit stores it.
func (l *Ledger) Add(w Work) string {
	repo, at := cmp.Or(w.Repo, core.Repository{ID: 1, Name: "acme/widgets"}), cmp.Or(w.At, journal.Now()).UTC()
	key := sources.Key{Issue: w.Issue, Label: "agent-todo: fix"}
	id := core.SignalID(repo.ID, key)
	run := core.Run{ID: core.RunID(id, 1), Attempt: 1, Harness: config.Command, Model: "junior", Timeout: time.Hour, Level: config.Local}
	trigger := sources.Trigger{Key: key, EventID: int64(w.Issue), At: at.Add(-4 * time.Minute), Actor: "maintainer", Title: cmp.Or(w.Title, fmt.Sprintf("Case %d", w.Issue))}
	l.Emit(id, at, &core.SignalReceived{RepoID: repo.ID, Repo: repo.Name, Trigger: trigger}, &core.RoundStarted{Number: 1, Proof: verdict.ProveFix})
	if w.State == core.Queued {
		return id
	}
	l.Emit(id, at, &core.RunStarted{Run: run})
	if w.Worker != "" {
		l.Emit(id, at, &core.RunNoticed{Run: run.ID, Notice: verdict.Notice{Kind: verdict.Placed, Subject: w.Worker}})
	}
	v := verdict.Verdict{Outcome: verdict.ChecksFailed, Reason: "the tests fail on the result", CostUSD: w.CostUSD, Elapsed: 3 * time.Minute}
	pull := core.Pull{Number: w.Issue + 1_000_000, URL: "http://127.0.0.1/pull", Draft: true}
	switch w.State {
	case core.Failed:
		l.Emit(id, at, &core.RunEnded{Run: run.ID, Verdict: v}, &core.RoundEnded{Phase: core.Failed, Reason: v.Reason})
	case core.Succeeded:
		v.Outcome, v.Reason, v.Evidence.Grade = verdict.Succeeded, "", verdict.Proven
		l.Emit(id, at, &core.RunEnded{Run: run.ID, Verdict: v}, &core.WriteDone{Kind: core.OpenPull, Pull: pull}, &core.RoundEnded{Phase: core.Succeeded})
		if pull.Merged = true; !w.InReview {
			l.Emit(id, at, &core.PullChanged{Pull: pull})
		}
	}
	return id
}

// AddFinished adds issues first to last, spread over the past 30 days. Every fifth failed.
func (l *Ledger) AddFinished(first, last int) {
	now, step := time.Now(), 30*24*time.Hour/time.Duration(last-first+1)
	for issue := first; issue <= last; issue++ {
		w := Work{Issue: issue, At: now.Add(-time.Duration(last-issue+1) * step), State: core.Succeeded, CostUSD: 0.01}
		if issue%5 == 0 {
			w.State = core.Failed
		}
		if l.Add(w); len(l.pending) > 10_000 {
			l.Commit()
		}
	}
	l.Commit()
}

// Emit records changes to an open signal or, with no ID, to the whole.
func (l *Ledger) Emit(signal string, at time.Time, changes ...core.Change) {
	for _, change := range changes {
		e := core.Event{Seq: l.state.Seq + 1, Time: at, Signal: signal, Change: change}
		core.Apply(l.state, e)
		l.pending = append(l.pending, e)
	}
}

// Commit stores what has been recorded.
func (l *Ledger) Commit() {
	l.t.Helper()
	l.check(l.journal.Commit(l.state, l.pending))
	l.pending = nil
}

// Close commits, and closes the file.
func (l *Ledger) Close() {
	l.t.Helper()
	l.Commit()
	l.check(l.journal.Close())
}

func (l *Ledger) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}
