package hookgate

import (
	"cmp"
	"strings"

	"sentinel/hookgate/channel"
	"sentinel/hookgate/dialect"
	"sentinel/hookgate/journal"
)

// recordDenial reports a refusal. The refusal stands even if that fails.
func (g *gate) recordDenial(c dialect.Call, reason string) {
	refused, reason := maskTyped(subject(c), channel.MaxSubject), maskTyped(reason, channel.MaxText)
	if g.role == dispatched {
		_ = channel.Send(g.channel, channel.Message{Kind: channel.Denial, Subject: refused, Text: reason})
		return
	}
	if g.Gate.InterventionTracking {
		_ = g.record(journal.Entry{Type: journal.Denial, Issue: journal.ActiveIssue(g.root), Agent: string(c.Agent), Subject: refused, Text: reason})
		_ = g.journal.Update(c.Session, func(s *journal.Session) { s.Started = true })
	}
}

// recordSteering logs that a person stepped in. The runner sees that for itself.
func (g *gate) recordSteering(c dialect.Call) {
	if g.role == dispatched || !g.Gate.InterventionTracking {
		return
	}
	what := "prompt"
	if c.Interrupted() {
		what = "interrupt"
	}
	_ = g.record(journal.Entry{
		Type: journal.Steering, Issue: journal.ActiveIssue(g.root), Agent: string(c.Agent), Subject: what, Text: maskTyped(subject(c), channel.MaxSubject),
	})
}

func (g *gate) record(e journal.Entry) error {
	e.Subject, e.Text = mask(e.Subject, channel.MaxSubject), mask(e.Text, channel.MaxText)
	return g.journal.Record(e)
}

// subject returns the command, the tool and its file, or the prompt.
func subject(c dialect.Call) string {
	switch {
	case len(c.Uses) == 0:
		return cmp.Or(c.Tool, c.Prompt(), c.Name, "unreadable call")
	case c.Uses[0].Shell:
		return c.Uses[0].Command
	}
	return strings.TrimSpace(c.Tool + " " + c.Uses[0].Path)
}
