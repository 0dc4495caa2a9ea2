package status

import (
	"maps"
	"slices"
	"time"

	"sentinel/internal/config"
	"sentinel/orchestrator/core"
)

// Heading is what concerns all signals.
type Heading struct {
	// Repos are the names of the repositories that have been served.
	Repos []string `json:"repos"`
	// Problems are what holds up all work.
	Problems []Problem `json:"problems"`
	// Runs and CostUSD cover the last 24 hours.
	Runs    int     `json:"runs_24h"`
	CostUSD float64 `json:"cost_usd_24h"`
}

// Problem is a pause, a cap or an outage.
type Problem struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	// Repo is an outage's, once GitHub has named it.
	Repo  string    `json:"repo,omitempty"`
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// HeadingOf presents the global state.
func HeadingOf(g core.Global, now time.Time) Heading {
	h := Heading{Repos: []string{}, Problems: []Problem{}}
	if g.Pause != nil {
		h.Problems = append(h.Problems, Problem{Kind: "paused", Reason: g.Pause.Reason, Since: g.Pause.Since, Until: g.Pause.Until})
	}
	if g.Cap.Reason != "" {
		h.Problems = append(h.Problems, Problem{Kind: "capped", Reason: g.Cap.Reason, Until: g.Cap.Until})
	}
	if g.Unavailable.Reason != "" {
		h.Problems = append(h.Problems, Problem{Kind: "unavailable", Reason: g.Unavailable.Reason, Since: g.Unavailable.Since})
	}
	for _, address := range slices.Sorted(maps.Keys(g.Outages)) {
		outage := g.Outages[address]
		h.Problems = append(h.Problems, Problem{Kind: "outage", Reason: outage.Reason, Repo: g.Repos[address].Name, Since: outage.Since})
	}
	for _, address := range slices.Sorted(maps.Keys(g.Repos)) {
		if name := g.Repos[address].Name; !slices.Contains(h.Repos, name) {
			h.Repos = append(h.Repos, name)
		}
	}
	for _, used := range g.Recent(now) {
		h.Runs, h.CostUSD = h.Runs+used.Runs, h.CostUSD+used.USD
	}
	return h
}

// Served returns the global state without the addresses that a config no longer
// lists. Nothing polls those, so their outages would never end.
func Served(g core.Global, repos []config.Repo) core.Global {
	dropped := func(address string) bool {
		return address != "" && !slices.ContainsFunc(repos, func(r config.Repo) bool { return r.Address == address })
	}
	g.Outages, g.Repos = maps.Clone(g.Outages), maps.Clone(g.Repos)
	maps.DeleteFunc(g.Outages, func(address string, _ core.Trouble) bool { return dropped(address) })
	maps.DeleteFunc(g.Repos, func(address string, _ core.Repository) bool { return dropped(address) })
	return g
}
