package metrics

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// counters fold the ledger's events.
type counters struct {
	// counted is the last event taken in.
	counted uint64

	events, runs, faults, cost, rounds, evidence *prometheus.CounterVec
	merged                                       prometheus.Counter
	duration                                     prometheus.Histogram
}

func newCounters(registry prometheus.Registerer, start uint64) *counters {
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	c := &counters{
		counted:  start,
		events:   counter("sentinel_events_total", "Events stored, by type.", "type"),
		runs:     counter("sentinel_runs_total", "Runs that ended, by model and outcome.", "model", "outcome"),
		faults:   counter("sentinel_faults_total", "Runs that infrastructure let down, by fault.", "fault"),
		cost:     counter("sentinel_cost_usd_total", "What ended runs cost, by model.", "model"),
		rounds:   counter("sentinel_rounds_total", "Rounds that ended, by final state.", "state"),
		evidence: counter("sentinel_results_total", "Runs that succeeded, by the grade of their evidence.", "evidence"),
		merged:   counter("sentinel_pull_requests_merged_total", "Pull requests that were merged.").WithLabelValues(),
		duration: add.NewHistogram(prometheus.HistogramOpts{
			Name: "sentinel_run_duration_seconds", Help: "How long runs took, verification included.",
			Buckets: []float64{10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200},
		}),
	}
	// An alert on increase() misses a series' first value.
	for _, phase := range []core.Phase{core.Succeeded, core.Failed, core.Cancelled, core.Refused} {
		c.rounds.WithLabelValues(string(phase))
	}
	return c
}

// batch bounds the events in memory.
const batch = 1000

func (c *counters) catchUp(j journal.Journal) error {
	for {
		entries, err := j.Entries("", c.counted, batch)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			if err := c.count(j, entry); err != nil {
				return err
			}
			c.counted = entry.Seq
		}
	}
}

func (c *counters) count(j journal.Journal, entry journal.Entry) error {
	e, err := entry.Event()
	if err != nil {
		return err
	}
	switch change := e.Change.(type) {
	case *core.RunEnded:
		// Only the run's start names its model, and an earlier daemon may have stored that.
		h, err := j.History(e.Signal, e.Seq)
		if err != nil {
			return err
		}
		c.countRun(h.Runs[len(h.Runs)-1])
	case *core.RoundEnded:
		c.rounds.WithLabelValues(string(change.Phase)).Inc()
	case *core.PullChanged:
		if change.Merged {
			c.merged.Inc()
		}
	}
	c.events.WithLabelValues(entry.Type).Inc()
	return nil
}

func (c *counters) countRun(run core.EndedRun) {
	v, model := run.Verdict, cmp.Or(run.Run.Model, "default")
	c.runs.WithLabelValues(model, string(v.Outcome)).Inc()
	c.cost.WithLabelValues(model).Add(max(v.CostUSD, 0))
	c.duration.Observe(v.Elapsed.Seconds())
	if v.Fault != "" {
		c.faults.WithLabelValues(string(v.Fault)).Inc()
	}
	if v.Outcome == verdict.Succeeded {
		c.evidence.WithLabelValues(string(v.Evidence.Grade)).Inc()
	}
}
