package journal_test

import (
	"encoding/json"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

func TestARestartAfterAnyCommitFindsTheLiveState(t *testing.T) {
	d := newDriver(t)
	d.committed = func() {
		if live, loaded := must(json.Marshal(d.state)), must(json.Marshal(must(d.Load()))); string(live) != string(loaded) {
			t.Fatalf("after event %d the state is\n%s\nbut a restart finds\n%s", d.state.Seq, live, loaded)
		}
	}
	d.playEverything()
}

func TestAClosedSignalLeavesMemoryAndIsNotRunAgain(t *testing.T) {
	d := newDriver(t)
	label := polled(d.trigger(2))
	d.playTrouble(2)
	before := d.state.Seq
	d.state = must(d.Load())
	if d.do(label); len(d.state.Signals) != 0 || d.state.Seq != before {
		t.Errorf("%d signals are in memory, and its label led to %d events", len(d.state.Signals), d.state.Seq-before)
	}
}

// BenchmarkRestart times all that lies between the ledger's file and knowing
// what is owed, with 100 signals open. The floor has those and no history.
func BenchmarkRestart(b *testing.B) {
	short, long := withHistory(b, 0), withHistory(b, 1_000_000)
	var floor, restart time.Duration
	for b.Loop() {
		floor, restart = floor+short.restart(), restart+long.restart()
	}
	b.ReportMetric(float64(restart)/float64(b.N), "ns/op")
	b.ReportMetric(float64(restart)/float64(floor), "x-floor")
}

// withHistory repeats one signal's events, from its label to its merge, under new names.
func withHistory(b *testing.B, events uint64) *driver {
	model, d := newDriver(b), newDriver(b)
	model.rules.Hooks = nil
	model.do(polled(model.trigger(1)))
	model.do(model.ran(about(1), verdict.Succeeded, ""))
	sig := model.state.Signals[about(1).Signal]
	model.do(core.PullSeen{About: about(1), Commit: sig.Head.Commit, Pull: core.Pull{Number: sig.Pull.Number, Closed: true, Merged: true}})
	life := must(model.Entries(sig.ID, 0, 100))

	var batch []core.Event
	for issue := 1000; d.state.Seq < events; issue++ {
		d.now = d.now.Add(10 * time.Minute)
		offset, id := d.state.Seq, about(issue).Signal
		for _, entry := range life {
			e := must(entry.Event())
			if done, ok := e.Change.(*core.WriteDone); ok {
				done.Write += offset
			}
			e.Seq, e.Time, e.Signal = e.Seq+offset, d.now, id
			core.Apply(d.state, e)
			batch = append(batch, e)
		}
		if len(batch) >= 20_000 || d.state.Seq >= events {
			must(0, d.Commit(d.state, batch))
			batch = batch[:0]
		}
	}
	for issue := range 100 {
		d.hear(polled(d.trigger(issue + 1)))
	}
	must(0, d.Close())
	return d
}

func (d *driver) restart() time.Duration {
	start := time.Now()
	j := must(journal.Open(d.path, 0))
	defer j.Close()
	state := must(j.Load())
	events := must(j.Step(state, d.rules, core.Started{}, d.now))
	must(0, j.Commit(state, append(events, core.Advance(state, d.rules, d.now)...)))
	if len(state.Signals) != 100 || len(core.Owed(state, d.rules, d.now)) == 0 {
		panic("the restart did not find the open signals")
	}
	return time.Since(start)
}
