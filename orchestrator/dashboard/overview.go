package dashboard

import (
	"encoding/json"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/status"
)

// overview is the front page. Its size does not grow with the ledger.
type overview struct {
	// Seq is the last event, by which other pages know to read again.
	Seq uint64 `json:"seq"`
	status.Heading
	// RepoIDs are by name.
	RepoIDs map[string]int64 `json:"repo_ids"`
	// Paused is set in any pause that resume ends.
	Paused bool     `json:"paused"`
	Labels []string `json:"labels"`
	Limits limits   `json:"limits"`
	Agents int      `json:"agents"`

	Running section `json:"running"`
	Queue   section `json:"queue"`
	// Review holds the open pull requests that no agent is at work on.
	Review   section `json:"review"`
	Finished section `json:"finished"`
}

type limits struct {
	Agents  int     `json:"agents"`
	Runs    int     `json:"runs_24h"`
	CostUSD float64 `json:"cost_usd_24h"`
}

// section is the first few of some signals, as their cards.
type section struct {
	Count   int               `json:"count"`
	Signals []json.RawMessage `json:"signals,omitempty"`
}

const (
	sectionRows = 5
	runningRows = 100
)

func (s *section) add(card status.Card, most int) {
	if s.Count++; s.Count <= most {
		s.Signals = append(s.Signals, json.RawMessage(card))
	}
}

func (b *Board) overview(now time.Time) (overview, error) {
	list, err := b.engine.Journal().List(journal.Selection{Closed: sectionRows}, now)
	if err != nil {
		return overview{}, err
	}
	cfg := b.engine.Config().Sentinel
	g := status.Served(list.Global, cfg.Repos)
	view := overview{
		Seq: list.Seq, Heading: status.HeadingOf(g, now), RepoIDs: map[string]int64{}, Paused: g.Pause != nil,
		Limits: limits{Agents: cfg.MaxConcurrent, Runs: cfg.Budget.DailyAttempts, CostUSD: cfg.Budget.DailyUSD},
	}
	for _, repo := range g.Repos {
		view.RepoIDs[repo.Name] = repo.ID
	}
	if cfg.Labels.Enabled {
		view.Labels = cfg.Labels.Labels
	}
	if halted := b.engine.Halted(); halted.Reason != "" {
		view.Problems = append(view.Problems, status.Problem{Kind: "halted", Reason: halted.Reason, Since: halted.Since})
	}
	if note := b.engine.ConfigNote(); note != "" {
		view.Problems = append(view.Problems, status.Problem{Kind: "config", Reason: note})
	}
	for _, open := range list.Open {
		view.place(open.Card)
	}
	for _, closed := range list.Closed {
		view.Finished.add(closed.Card, sectionRows)
	}
	return view, nil
}

func (v *overview) place(open status.Card) {
	switch state := open.State(); {
	case open.HasAgent():
		v.Agents++
		v.Running.add(open, runningRows)
	case state == core.Running:
		v.Running.add(open, runningRows)
	case state == core.Queued || state == core.Cooldown:
		v.Queue.add(open, sectionRows)
	case open.HasOpenPull():
		v.Review.add(open, sectionRows)
	default: // it has ended, and only its report is still to be posted
		v.Finished.add(open, sectionRows)
	}
}
