package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
	"sentinel/sources"
)

const (
	historySignals = 100_000
	// The newest signals of the history are queued, and those before them await review.
	historyQueued, historyOpen = 1000, 4000
)

// BenchmarkRead times whole processes on a long history, with the daemon down and up.
func BenchmarkRead(b *testing.B) {
	r := rig.New(b)
	id := writeHistory(b, r)
	writeTranscript(b, r, id, 200<<10)
	for _, daemon := range []string{"down", "up"} {
		if daemon == "up" {
			r.Start()
			r.Until("the daemon answers", func() bool { return r.Status().Daemon != nil })
		}
		for _, args := range []string{
			"status", "status --json", "status --repo acme/history", "show 777", "events", "events 777", "events --repo acme/history",
			"logs 777", "stats", "stats --json --days 365", "__complete show 7",
		} {
			b.Run(daemon+"/"+args, func(b *testing.B) { timeCommand(b, r, args, "sentinel version") })
		}
	}
}

// BenchmarkWholeLedger times the commands that read every event, or all since some time.
func BenchmarkWholeLedger(b *testing.B) {
	r := rig.New(b)
	writeHistory(b, r)
	scratch := b.TempDir()
	read := "cat " + statedir.Dir(r.State).Ledger()
	b.Run("verify", func(b *testing.B) { timeCommand(b, r, "ledger verify", read) })
	for _, age := range []string{"1s", "200d"} {
		b.Run("status --at "+age, func(b *testing.B) { timeCommand(b, r, "status --at "+age, read) })
	}
	b.Run("export", func(b *testing.B) { timeCommand(b, r, "ledger export", read) })
	b.Run("backup", func(b *testing.B) {
		for b.Loop() {
			r.Sentinel("ledger", "backup", filepath.Join(b.TempDir(), "copy"))
		}
	})
	b.Run("import", func(b *testing.B) {
		export := filepath.Join(scratch, "export")
		if err := os.WriteFile(export, []byte(r.Sentinel("ledger", "export")), 0o600); err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			cmd := r.Command(b.Context(), "ledger", "import", export)
			cmd.Env = append(cmd.Env, statedir.Variable+"="+b.TempDir())
			timed(b, cmd)
		}
	})
}

// BenchmarkLogs prints a transcript of 100 MB into a pipe.
func BenchmarkLogs(b *testing.B) {
	r := rig.New(b)
	r.Issue(rig.Fix)
	r.Once()
	path := writeTranscript(b, r, r.Signal(1).ID, 100e6)
	for _, args := range []string{"logs 1", "logs 1 --limit 1000", "logs 1 --json"} {
		b.Run(args, func(b *testing.B) { timeCommand(b, r, args, "cat "+path) })
	}
}

// timeCommand reports medians: of the time that passed, of the command's own
// CPU time, and of the time as a ratio to a floor's.
func timeCommand(b *testing.B, r *rig.Rig, args, floor string) {
	var wall, cpu, floors []time.Duration
	for b.Loop() {
		cmd := r.Command(b.Context(), strings.Fields(args)...)
		wall = append(wall, timed(b, cmd))
		cpu = append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		words := strings.Fields(floor)
		if cmd = exec.Command(words[0], words[1:]...); words[0] == "sentinel" {
			cmd = r.Command(b.Context(), words[1:]...)
		}
		floors = append(floors, timed(b, cmd))
	}
	median := func(all []time.Duration) float64 {
		slices.Sort(all)
		return all[len(all)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(wall), "ms")
	b.ReportMetric(median(cpu), "cpu-ms")
	b.ReportMetric(median(wall)/median(floors), "x-floor")
}

func timed(b *testing.B, cmd *exec.Cmd) time.Duration {
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = io.Discard, &said
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, &said)
	}
	return time.Since(start)
}

func writeTranscript(b *testing.B, r *rig.Rig, signal string, size int) string {
	const line = "    ok  example.com/shop/internal/price  0.012s  coverage: 93.1% of statements\n"
	path := filepath.Join(r.State, "runs", core.RunID(signal, 1), "log")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(strings.Repeat(line, size/len(line))), 0o600)); err != nil {
		b.Fatal(err)
	}
	return path
}

// writeHistory fills the ledger with a year of a repository that the daemon no
// longer polls, and returns the ID of issue 777.
func writeHistory(b *testing.B, r *rig.Rig) string {
	dir := statedir.Dir(r.State)
	err := dir.Make()
	if err == nil {
		err = ledger.Create(dir.Ledger(), func(l *ledger.Ledger) error { return fillHistory(journal.Journal{Ledger: l}) })
	}
	if err != nil {
		b.Fatal(err)
	}
	runtime.GC()
	return core.SignalID(historyRepo, sources.Key{Issue: 777, Label: rig.Fix})
}

const historyRepo = 987654

func fillHistory(j journal.Journal) error {
	state, now := core.NewState(), journal.Now().AddDate(-1, 0, 0)
	var events []core.Event
	add := func(id string, c core.Change) {
		now = now.Add(25 * time.Second)
		events = append(events, core.Event{Seq: state.Seq + 1, Time: now, Signal: id, Change: c})
		core.Apply(state, events[len(events)-1])
	}
	add("", &core.RepositoryBound{Address: "acme/history", Repo: core.Repository{ID: historyRepo, Name: "acme/history"}, Owner: "bench"})
	for n := 1; n <= historySignals; n++ {
		key := sources.Key{Issue: n, Label: rig.Fix}
		id := core.SignalID(historyRepo, key)
		for _, c := range lifeOf(id, key, state.Seq) {
			add(id, c)
		}
		if n%2000 == 0 {
			if err := j.Commit(state, events); err != nil {
				return err
			}
			events = nil
		}
	}
	return nil
}

// lifeOf returns a signal's changes, which follow the event numbered seq.
func lifeOf(id string, key sources.Key, seq uint64) []core.Change {
	n, commit := key.Issue, strings.Repeat("c", 40)
	life := []core.Change{
		&core.SignalReceived{RepoID: historyRepo, Repo: "acme/history", Trigger: sources.Trigger{
			Key: key, EventID: int64(n), Actor: "maintainer", URL: fmt.Sprint("https://github.com/acme/history/issues/", n),
			Title: "Totals are rounded down when a discount applies", Body: strings.Repeat("It should round to the nearest cent. ", 8),
		}},
		&core.RoundStarted{Number: 1, Proof: verdict.ProveFix},
	}
	if n > historySignals-historyQueued {
		return life
	}
	head, run := core.Head{Branch: "sentinel/" + id, Commit: commit}, core.RunID(id, 1)
	pull := core.Pull{Number: n + historySignals, URL: fmt.Sprint("https://github.com/acme/history/pull/", n+historySignals), Draft: true}
	life = append(life,
		&core.ClaimTaken{},
		&core.RunStarted{Run: core.Run{ID: run, Attempt: 1, Harness: config.Claude, Model: fmt.Sprint("model-", n%3), Timeout: time.Hour, Level: config.Local}},
		&core.RunEnded{Run: run, Head: head, Verdict: verdict.Verdict{
			Outcome: verdict.Succeeded, CostUSD: 0.37, Elapsed: time.Minute, Summary: "Rounded after the discount.", Base: commit, Parent: commit, Commit: commit,
			Evidence: verdict.Evidence{Grade: verdict.Proven, Checks: []verdict.Check{{Kind: verdict.Test, Tree: verdict.ResultTree, Command: "make test", Passed: true}}},
		}},
		&core.WriteQueued{Write: core.Write{Kind: core.OpenPull, Head: head}},
		&core.WriteDone{Write: seq + 6, Kind: core.OpenPull, Head: head, Pull: pull},
		&core.RoundEnded{Phase: core.Succeeded},
		&core.WriteQueued{Write: core.Write{Kind: core.Comment, On: n}},
		&core.WriteDone{Write: seq + 9, Kind: core.Comment},
	)
	if n > historySignals-historyQueued-historyOpen {
		return life
	}
	pull.Merged, pull.Closed = n%4 != 0, true
	return append(life, &core.PullChanged{Pull: pull})
}
