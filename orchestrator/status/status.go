// Package status presents the core's state and events to people and scripts.
// Its JSON names are public interface.
package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

// Status is everything at a glance.
type Status struct {
	// Repos are the names of the repositories that have been served.
	Repos []string `json:"repos"`
	// Problems are what holds up all work.
	Problems []Problem `json:"problems"`
	// Runs and CostUSD cover the last 24 hours.
	Runs    int      `json:"runs_24h"`
	CostUSD float64  `json:"cost_usd_24h"`
	Signals []Signal `json:"signals"`
}

// Problem is a pause, a cap or an outage.
type Problem struct {
	Kind   string    `json:"kind"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since,omitzero"`
	Until  time.Time `json:"until,omitzero"`
}

// Signal is one signal, with the attempts of its current round.
type Signal struct {
	ID    string     `json:"id"`
	Repo  string     `json:"repo"`
	Issue int        `json:"issue"`
	Label string     `json:"label"`
	Title string     `json:"title"`
	State core.Phase `json:"state"`
	// Reason says why the signal is waiting, or why it ended as it did.
	Reason   string        `json:"reason"`
	Evidence verdict.Grade `json:"evidence"`
	// PullRequest is a URL, or null.
	PullRequest *string `json:"pull_request"`
	// PullState is draft, open, merged or closed.
	PullState string         `json:"pull_request_state,omitempty"`
	Branch    string         `json:"branch,omitempty"`
	CI        core.CIOutcome `json:"ci,omitempty"`
	Round     int            `json:"round"`
	Attempts  []Attempt      `json:"attempts"`
	// Unsent lists the writes that are still owed.
	Unsent  []core.WriteKind `json:"unsent,omitempty"`
	Updated time.Time        `json:"updated"`
}

// Attempt is one attempt. Its outcome is "running" until it has one.
type Attempt struct {
	Number         int             `json:"number"`
	Model          string          `json:"model"`
	TimeoutSeconds int             `json:"timeout_seconds"`
	Outcome        verdict.Outcome `json:"outcome"`
	CostUSD        float64         `json:"cost_usd"`
}

// Of presents a state, oldest signal first.
func Of(state *core.State, now time.Time) Status {
	g := state.Global
	s := Status{Repos: []string{}, Problems: []Problem{}, Signals: make([]Signal, 0, len(state.Signals))}
	if g.Pause != nil {
		s.Problems = append(s.Problems, Problem{Kind: "paused", Reason: g.Pause.Reason, Since: g.Pause.Since, Until: g.Pause.Until})
	}
	if g.Cap.Reason != "" {
		s.Problems = append(s.Problems, Problem{Kind: "capped", Reason: g.Cap.Reason, Until: g.Cap.Until})
	}
	if g.Unavailable.Reason != "" {
		s.Problems = append(s.Problems, Problem{Kind: "unavailable", Reason: g.Unavailable.Reason, Since: g.Unavailable.Since})
	}
	for _, address := range slices.Sorted(maps.Keys(g.Outages)) {
		s.Problems = append(s.Problems, Problem{Kind: "outage", Reason: g.Outages[address].Reason, Since: g.Outages[address].Since})
	}
	for _, address := range slices.Sorted(maps.Keys(g.Repos)) {
		s.Repos = append(s.Repos, g.Repos[address].Name)
	}
	for _, used := range g.Recent(now) {
		s.Runs, s.CostUSD = s.Runs+used.Runs, s.CostUSD+used.USD
	}
	byBirth := func(a, b *core.Signal) int { return cmp.Compare(a.Born, b.Born) }
	for _, sig := range slices.SortedFunc(maps.Values(state.Signals), byBirth) {
		s.Signals = append(s.Signals, OfSignal(sig, g, now))
	}
	return s
}

// OfSignal presents one signal.
func OfSignal(sig *core.Signal, g core.Global, now time.Time) Signal {
	s := Signal{
		ID: sig.ID, Repo: sig.Repo, Issue: sig.Issue, Label: sig.Label, Title: sig.Title,
		State: sig.Phase, Reason: reason(sig, g, now), Evidence: sig.Round.Evidence,
		Branch: sig.Head.Branch, CI: sig.Round.CI, Round: sig.Round.Number, Attempts: []Attempt{}, Updated: sig.Updated,
	}
	switch {
	case sig.Next != nil && !sig.Active():
		s.State, s.Reason = core.Queued, "a new round is about to start"
	case sig.Phase == core.Cooldown && !now.Before(sig.Round.NotBefore):
		s.State = core.Queued
	}
	if sig.Pull.Number != 0 {
		s.PullRequest, s.PullState = &sig.Pull.URL, pullState(sig.Pull)
	}
	for i, a := range sig.Round.Attempts {
		s.Attempts = append(s.Attempts, Attempt{
			Number: i + 1, Model: a.Model, TimeoutSeconds: int(a.Timeout.Seconds()), Outcome: cmp.Or(a.Outcome, "running"), CostUSD: a.CostUSD,
		})
	}
	for _, w := range sig.Outbox {
		s.Unsent = append(s.Unsent, w.Kind)
	}
	return s
}

func reason(sig *core.Signal, g core.Global, now time.Time) string {
	waits := sig.Phase == core.Queued || sig.Phase == core.Cooldown
	switch {
	case sig.Delay.Reason != "":
		return fmt.Sprintf("retrying since %s: %s", stamp(sig.Delay.Since), sig.Delay.Reason)
	case sig.Claim.Holder != "" && now.After(sig.Claim.Expires):
		return fmt.Sprintf("claimed by %s, stale since %s; `sentinel retry --steal %s` takes it over", sig.Claim.Holder, stamp(sig.Claim.Expires), sig.ID)
	case sig.Claim.Holder != "":
		return "claimed by " + sig.Claim.Holder
	case !waits || sig.Round.Number == 0:
		return sig.Reason
	case now.Before(sig.Round.NotBefore):
		return fmt.Sprintf("%s; next run at %s", sig.Reason, stamp(sig.Round.NotBefore))
	case g.Pause != nil:
		return "dispatch is paused: " + g.Pause.Reason
	case g.Unavailable.Reason != "":
		return g.Unavailable.Reason
	case g.Cap.Reason != "":
		return g.Cap.String()
	}
	return cmp.Or(sig.Reason, "waiting for its turn")
}

func pullState(p core.Pull) string {
	switch {
	case p.Merged:
		return "merged"
	case p.Closed:
		return "closed"
	case p.Draft:
		return "draft"
	}
	return "open"
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
