package journal_test

import (
	"path/filepath"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/sources"
)

var (
	began   = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	widgets = core.Repository{ID: 7, Name: "acme/widgets", CloneURL: "https://github.example/acme/widgets.git"}
)

// driver runs the core on a journal, as the engine does, with a fake clock.
type driver struct {
	journal.Journal
	path  string
	state *core.State
	rules core.Rules
	now   time.Time
	// committed is called after each commit.
	committed func()
}

func newDriver(t testing.TB) *driver {
	path := filepath.Join(t.TempDir(), "ledger.db")
	must(0, ledger.Create(path, func(*ledger.Ledger) error { return nil }))
	books := core.RepoRules{Playbook: func(string) core.Playbook {
		return core.Playbook{Proof: verdict.ProveFix, Scope: scope.Scope{Paths: []string{"src/**"}}}
	}}
	return &driver{Journal: open(t, path), path: path, state: core.NewState(), now: began, committed: func() {}, rules: core.Rules{
		Slots: 3, Hooks: []string{"chat"}, Repos: map[int64]core.RepoRules{widgets.ID: books, core.Local: books},
		Agent:      config.Agent{Harness: config.Claude, Model: "small", Timeout: 30 * time.Minute, Verify: config.Local},
		Escalation: config.Escalation{Enabled: true, Model: "large", Cooldown: time.Minute, MaxAttempts: 2, TimeoutPct: 150},
		Budget:     config.Budget{AttemptUSD: 10, DailyUSD: 500, DailyAttempts: 200},
	}}
}

// hear commits what follows from an input, a minute after the last.
func (d *driver) hear(in core.Input) {
	d.now = d.now.Add(time.Minute)
	events := must(d.Step(d.state, d.rules, in, d.now))
	must(0, d.Commit(d.state, append(events, core.Advance(d.state, d.rules, d.now)...)))
	d.committed()
}

// do is hear, and then every claim, write and notification succeeds.
func (d *driver) do(in core.Input) {
	for d.hear(in); ; d.hear(in) {
		if in = d.nextAnswer(); in == nil {
			return
		}
	}
}

func (d *driver) nextAnswer() core.Input {
	for _, effect := range core.Owed(d.state, d.rules, d.now) {
		switch e := effect.(type) {
		case core.Take:
			return core.Claimed{About: core.About{Signal: e.Signal}, Round: e.Want.Round, Claim: core.Claim{Mine: true, Expires: e.Want.Expires.Add(48 * time.Hour)}}
		case core.Send:
			done := core.WriteDone{Write: e.Write.Seq, Head: e.Write.Head}
			if e.Write.Kind == core.OpenPull {
				done.Pull = core.Pull{Number: 100 + d.state.Signals[e.Signal].Issue, URL: "https://github.example/pull", Draft: true}
			}
			return core.Sent{About: core.About{Signal: e.Signal}, WriteDone: done}
		case core.Notification:
			return core.Notified{NotificationEnded: core.NotificationEnded{Notification: e.Seq}}
		}
	}
	return nil
}

func (d *driver) trigger(issue int) sources.Trigger {
	return sources.Trigger{
		Key: sources.Key{Issue: issue, Label: "agent-todo: fix"}, EventID: int64(1000 + issue), At: d.now, Actor: "writer",
		Title: "An empty cart crashes", Body: "Steps: open it.", Comments: []sources.Comment{{Author: "writer", Body: "Since 2.0."}},
	}
}

func polled(t sources.Trigger) core.Polled {
	return core.Polled{Repo: widgets, Batch: sources.Batch{Triggers: []sources.Trigger{t}}}
}

func about(issue int) core.About {
	return core.About{Signal: core.SignalID(widgets.ID, sources.Key{Issue: issue, Label: "agent-todo: fix"})}
}

func (d *driver) ran(about core.About, outcome verdict.Outcome, fault verdict.Fault) core.Ran {
	run := d.state.Signals[about.Signal].Live
	ran := core.Ran{About: about, RunEnded: core.RunEnded{Run: run.ID, Verdict: verdict.Verdict{
		Outcome: outcome, Fault: fault, Reason: string(outcome), CostUSD: 0.25, Elapsed: time.Minute, Base: "base", Parent: "base",
	}}}
	if v := &ran.Verdict; outcome == verdict.Succeeded {
		v.Reason, v.Summary, v.Notes, v.Repairs, v.Commit = "", "Fixed.", []string{"decision: kept it small"}, 1, "work"
		v.Evidence = verdict.Evidence{
			Grade: verdict.Proven, Cause: "Fails without the fix.", Tests: []string{"TestEmpty"}, Files: []string{"src/cart.go"},
			Checks: []verdict.Check{{Kind: verdict.Test, Tree: verdict.BeforeTree, Command: "go test", Detail: "exit 1", Output: "FAIL"}},
		}
		ran.Head = core.Head{Branch: "sentinel/" + about.Signal, Commit: run.ID, SkipsCI: run.Level == config.Local}
	}
	return ran
}
