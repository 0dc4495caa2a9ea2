package notify

import (
	"cmp"
	"fmt"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
)

// Message is the body of a plain JSON notification. Its names are public interface.
type Message struct {
	// ID is the same for a message that is sent again after a lost reply.
	ID   uint64    `json:"id"`
	Time time.Time `json:"time"`
	// Event is succeeded, failed or paused.
	Event string `json:"event"`
	// Text says it all in one line.
	Text   string `json:"text"`
	Reason string `json:"reason,omitempty"`

	Signal      string        `json:"signal,omitempty"`
	Repo        string        `json:"repo,omitempty"`
	Issue       int           `json:"issue,omitempty"`
	Title       string        `json:"title,omitempty"`
	URL         string        `json:"url,omitempty"`
	Evidence    verdict.Grade `json:"evidence,omitempty"`
	PullRequest string        `json:"pull_request,omitempty"`
	Attempts    int           `json:"attempts,omitempty"`
	CostUSD     float64       `json:"cost_usd,omitempty"`
}

// OfPause says that dispatch has stopped.
func OfPause(n core.Notification) Message {
	return Message{ID: n.Seq, Time: n.At, Event: "paused", Reason: n.Pause, Text: "sentinel has paused: " + text.Line(n.Pause)}
}

// OfRound says how a round ended.
func OfRound(n core.Notification, h core.History) Message {
	sig := h.Signal
	m := Message{
		ID: n.Seq, Time: n.At, Event: string(sig.Phase), Reason: sig.Reason,
		Signal: sig.ID, Repo: sig.Repo, Issue: sig.Issue, Title: sig.Title, URL: sig.URL,
		Evidence: sig.Round.Evidence, Attempts: len(sig.Round.Attempts),
	}
	if sig.Pull.Open() {
		m.PullRequest = sig.Pull.URL
	}
	for _, a := range sig.Round.Attempts {
		m.CostUSD += a.CostUSD
	}
	name := sig.Repo
	if sig.Issue != 0 {
		name = fmt.Sprintf("%s#%d", sig.Repo, sig.Issue)
	}
	how := fmt.Sprintf("succeeded (%s)", m.Evidence)
	if sig.Phase != core.Succeeded {
		how = fmt.Sprintf("%s (attempts: %d; %s)", sig.Phase, m.Attempts, sig.Reason)
	}
	m.Text = text.Line(fmt.Sprintf("%s %s: %s %s", name, how, text.Cut(sig.Title, 200), cmp.Or(m.PullRequest, m.URL)))
	return m
}
