package stats

import (
	"math"
	"slices"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

var start = time.Date(2030, 1, 1, 23, 0, 0, 0, time.UTC)

// diary feeds a book with events that are ten minutes apart.
type diary struct {
	*Book
	now time.Time
}

func (d *diary) add(signal string, changes ...core.Change) {
	for _, c := range changes {
		d.Apply(core.Event{Time: d.now, Signal: signal, Change: c})
		d.now = d.now.Add(10 * time.Minute)
	}
}

func (d *diary) label(signal, label string) {
	d.add(signal, &core.SignalReceived{RepoID: 1, Trigger: sources.Trigger{Key: sources.Key{Label: label}}}, &core.RoundStarted{})
}

func (d *diary) run(signal string, attempt int, model string, usd float64, grade verdict.Grade) {
	v := verdict.Verdict{Outcome: verdict.Succeeded, CostUSD: usd, Evidence: verdict.Evidence{Grade: grade}}
	if grade == "" {
		v.Outcome = verdict.GaveUp
	}
	d.add(signal, &core.RunStarted{Run: core.Run{Attempt: attempt, Model: model}}, &core.RunEnded{Verdict: v})
}

func TestEveryRoundCountsOnce(t *testing.T) {
	d := &diary{Book: NewBook(nil), now: start}
	succeeded, failed := &core.RoundEnded{Phase: core.Succeeded}, &core.RoundEnded{Phase: core.Failed}
	opened := func(n int) core.Change { return &core.WriteDone{Kind: core.OpenPull, Pull: core.Pull{Number: n}} }

	// Rescued by escalation, followed up after a review, and merged.
	d.label("a", "fix")
	d.run("a", 1, "junior", 1, "")
	d.add("a", &core.CooldownStarted{})
	d.run("a", 2, "senior", 4, verdict.Proven)
	d.add("a", opened(1), succeeded, &core.FollowUpRequested{})
	d.run("a", 2, "senior", 2, verdict.Tested)
	d.add("a", opened(1), succeeded, &core.PullChanged{Pull: core.Pull{Number: 1, Merged: true, Closed: true}})

	// A round that failed stays counted when a retry succeeds.
	d.label("b", "docs")
	d.run("b", 1, "junior", 1, "")
	d.add("b", failed)
	d.add("b", &core.SignalRetried{At: d.now}, &core.RoundStarted{})
	d.run("b", 1, "junior", 2, verdict.Tested)
	d.add("b", opened(2), succeeded, &core.PullChanged{Pull: core.Pull{Number: 2, Closed: true}})

	// A teammate's round and its pull request count for nothing.
	d.label("d", "fix")
	d.add("d", &core.RoundEnded{Phase: core.Succeeded, Elsewhere: true}, &core.PullChanged{Pull: core.Pull{Number: 3, Merged: true, Closed: true}})

	d.label("c", "fix")
	d.add("c", &core.RoundEnded{Phase: core.Refused})

	var tallies []Tally
	for _, tally := range d.Tallies {
		tallies = append(tallies, *tally)
	}
	r := Sum(tallies, Dates(d.now, 3))
	want := Counts{Succeeded: 2, Failed: 1, Refused: 1, Proven: 1, HandedOn: 1, Escalated: 1, Rescued: 1, Runs: 5, CostUSD: 10, PullRequests: 2, Merged: 1, Closed: 1}
	if r.Total.Counts != want {
		t.Errorf("got %+v", r.Total.Counts)
	}
	docs, fix, junior, senior := r.Labels[0], r.Labels[1], r.Models[0], r.Models[1]
	got := []float64{
		*r.Total.SuccessRate, *r.Total.ProofRate, *r.Total.MergeRate, *r.Total.CostPerMerge, *r.Total.RescueRate,
		*docs.SuccessRate, *docs.MedianSeconds, *fix.MedianSeconds, *junior.SuccessRate, *senior.SuccessRate,
		r.Days[0].CostUSD, r.Days[1].CostUSD, r.Days[2].CostUSD,
	}
	if want := []float64{2.0 / 3, 0.5, 0.5, 10, 1, 0.5, 2400, 4200, 1.0 / 3, 1, 0, 1, 9}; !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if docs.CostPerMerge != nil || len(r.Models) != 2 {
		t.Errorf("a figure was made of nothing: %+v, %+v", docs, r.Models)
	}
}

func TestQuantilesAreCloseInLittleSpace(t *testing.T) {
	var w waits
	for s := 1; s <= 100_000; s++ {
		w.record(time.Duration(s) * time.Second)
	}
	for _, q := range []float64{0.01, 0.5, 0.9} {
		if got := *w.quantile(q); math.Abs(got/(q*100_000)-1) > 0.125 {
			t.Errorf("quantile %v is %v", q, got)
		}
	}
	if len(w) > 70 {
		t.Errorf("it has %d bins", len(w))
	}
}
