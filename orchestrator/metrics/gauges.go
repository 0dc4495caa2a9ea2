package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/tidwall/gjson"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/status"
)

// gauges describe the state at a scrape.
type gauges struct {
	signals, problems *prometheus.GaugeVec

	agents, agentsLimit, runs, runsLimit, cost, costLimit prometheus.Gauge
	wait, pulls, unsent                                   prometheus.Gauge
}

func newGauges(registry prometheus.Registerer) *gauges {
	vector := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) prometheus.Gauge { return vector(name, help).WithLabelValues() }
	return &gauges{
		signals:     vector("sentinel_signals", "Signals whose round has not ended, by state.", "state"),
		problems:    vector("sentinel_problems", "Pauses, caps and outages in force, by kind.", "kind"),
		agents:      gauge("sentinel_agents", "Agents that hold a slot."),
		agentsLimit: gauge("sentinel_agents_limit", "sentinel.max_concurrent_agents."),
		runs:        gauge("sentinel_daily_runs", "Runs started in the last 24 hours."),
		runsLimit:   gauge("sentinel_daily_runs_limit", "sentinel.budget.daily_attempts."),
		cost:        gauge("sentinel_daily_cost_usd", "What runs cost in the last 24 hours."),
		costLimit:   gauge("sentinel_daily_cost_limit_usd", "sentinel.budget.daily_usd."),
		wait:        gauge("sentinel_queue_wait_seconds", "The longest that a queued signal has gone with no event."),
		pulls:       gauge("sentinel_pull_requests_open", "Open pull requests of sentinel's."),
		unsent:      gauge("sentinel_unsent", "Writes and notifications that are still owed."),
	}
}

func (g *gauges) set(engine Engine, now time.Time) error {
	list, err := engine.Journal().List(journal.Selection{}, now)
	if err != nil {
		return err
	}
	limits := engine.Config().Sentinel
	heading := status.HeadingOf(status.Served(list.Global, limits.Repos), now)
	problems := map[string]float64{"paused": 0, "capped": 0, "unavailable": 0, "outage": 0, "halted": 0}
	for _, p := range heading.Problems {
		problems[p.Kind]++
	}
	if engine.Halted().Reason != "" {
		problems["halted"]++
	}
	for kind, n := range problems {
		g.problems.WithLabelValues(kind).Set(n)
	}
	g.agentsLimit.Set(float64(limits.MaxConcurrent))
	g.runs.Set(float64(heading.Runs))
	g.runsLimit.Set(float64(limits.Budget.DailyAttempts))
	g.cost.Set(heading.CostUSD)
	g.costLimit.Set(limits.Budget.DailyUSD)
	g.setOpen(list, now)
	return nil
}

func (g *gauges) setOpen(list journal.Listing, now time.Time) {
	states, unsent := map[core.Phase]float64{}, int64(len(list.Global.Notifications))
	var agents, pulls float64
	var wait time.Duration
	for _, open := range list.Open {
		state := open.State()
		states[state]++
		unsent += gjson.GetBytes(open.Card, "unsent.#").Int()
		if open.HasAgent() {
			agents++
		}
		if open.HasOpenPull() {
			pulls++
		}
		if state == core.Queued {
			wait = max(wait, now.Sub(gjson.GetBytes(open.Card, "updated").Time()))
		}
	}
	for _, state := range []core.Phase{core.Queued, core.Running, core.Cooldown, core.Watching} {
		g.signals.WithLabelValues(string(state)).Set(states[state])
	}
	g.agents.Set(agents)
	g.pulls.Set(pulls)
	g.wait.Set(wait.Seconds())
	g.unsent.Set(float64(unsent))
}
