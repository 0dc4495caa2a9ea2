// Package status presents the core's state and events to people and scripts.
// Its JSON names are public interface.
package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
)

// Signal is one signal, with the attempts of its current round.
type Signal struct {
	ID     string `json:"id"`
	Repo   string `json:"repo"`
	RepoID int64  `json:"repo_id"`
	Issue  int    `json:"issue"`
	Label  string `json:"label"`
	Title  string `json:"title"`
	// Source and Name are set when something other than a label asked for the work.
	Source string `json:"source,omitempty"`
	Name   string `json:"name,omitempty"`
	// URL is the issue's.
	URL   string     `json:"url,omitempty"`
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
	Unsent []core.WriteKind `json:"unsent,omitempty"`
	// Started is when the live run began.
	Started time.Time `json:"started,omitzero"`
	Updated time.Time `json:"updated"`
}

// Attempt is one attempt. Its outcome is "running" until it has one.
type Attempt struct {
	Number         int             `json:"number"`
	Model          string          `json:"model"`
	TimeoutSeconds int             `json:"timeout_seconds"`
	Outcome        verdict.Outcome `json:"outcome"`
	CostUSD        float64         `json:"cost_usd"`
	Harness        config.Harness  `json:"harness"`
	// ElapsedSeconds covers the runs that have ended.
	ElapsedSeconds int `json:"elapsed_seconds"`
	// Unpriced is set when the agent used a model whose cost is unknown.
	Unpriced bool `json:"unpriced,omitempty"`
	// Worker is the fleet's machine.
	Worker string `json:"worker,omitempty"`
}

// OfSignal presents one signal.
func OfSignal(sig *core.Signal, g core.Global, now time.Time) Signal {
	s := Signal{
		ID: sig.ID, Repo: sig.Repo, RepoID: sig.RepoID, Issue: sig.Issue, Label: sig.Label, Title: sig.Title,
		Source: sig.Source, Name: sig.Name, URL: sig.URL,
		State: sig.Phase, Reason: reason(sig, g, now), Evidence: sig.Round.Evidence,
		Branch: sig.Head.Branch, CI: sig.Round.CI, Round: sig.Round.Number, Attempts: []Attempt{}, Updated: sig.Updated,
	}
	switch {
	case sig.Next != nil && !sig.Active():
		s.State, s.Reason = core.Queued, "a new round is about to start"
	case sig.Phase == core.Cooldown && !now.Before(sig.Round.NotBefore):
		s.State = core.Queued
	}
	if sig.Live != nil {
		s.Started = sig.Live.Started
	}
	if sig.Pull.Number != 0 {
		s.PullState = pullState(sig.Pull)
	}
	// A teammate's pull request has no URL until it has been read.
	if sig.Pull.URL != "" {
		s.PullRequest = &sig.Pull.URL
	}
	for i, a := range sig.Round.Attempts {
		s.Attempts = append(s.Attempts, Attempt{
			Number: i + 1, Model: a.Model, TimeoutSeconds: int(a.Timeout.Seconds()), Outcome: cmp.Or(a.Outcome, "running"), CostUSD: a.CostUSD,
			Harness: a.Harness, ElapsedSeconds: int(a.Elapsed.Seconds()), Unpriced: a.Unpriced && a.Harness != config.Command, Worker: a.Worker,
		})
	}
	for _, w := range sig.Outbox {
		s.Unsent = append(s.Unsent, w.Kind)
	}
	return s
}

func reason(sig *core.Signal, g core.Global, now time.Time) string {
	switch {
	case sig.Delay.Reason != "":
		return fmt.Sprintf("retrying since %s: %s", stamp(sig.Delay.Since), sig.Delay.Reason)
	case sig.Claim.Holder != "" && now.After(sig.Claim.Expires):
		return fmt.Sprintf("claimed by %s, stale since %s; `sentinel retry --steal %s` takes it over", sig.Claim.Holder, stamp(sig.Claim.Expires), sig.ID)
	case sig.Claim.Holder != "":
		return "claimed by " + sig.Claim.Holder
	case !waits(sig):
		return sig.Reason
	case now.Before(sig.Round.NotBefore):
		return fmt.Sprintf("%s; next run at %s", strings.TrimSuffix(sig.Reason, "."), stamp(sig.Round.NotBefore))
	}
	return cmp.Or(hold(g), sig.Reason, InLine)
}

// InLine is the reason of a signal that only others keep waiting.
const InLine = "waiting for its turn"

func waits(sig *core.Signal) bool {
	return (sig.Phase == core.Queued || sig.Phase == core.Cooldown) && sig.Round.Number > 0
}

// hold says what keeps every waiting signal from starting, if anything does.
func hold(g core.Global) string {
	switch {
	case g.Pause != nil:
		return "dispatch is paused: " + g.Pause.Reason
	case g.Unavailable.Reason != "":
		return g.Unavailable.Reason
	case g.Cap.Reason != "":
		return g.Cap.String()
	}
	return ""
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
