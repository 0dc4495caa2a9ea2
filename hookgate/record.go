package hookgate

import (
	"cmp"
	"os"
	"strings"

	"sentinel/hookgate/channel"
	"sentinel/hookgate/dialect"
	"sentinel/hookgate/journal"
	"sentinel/internal/redact"
	"sentinel/internal/text"
)

// recordDenial reports a refusal. The refusal stands even if that fails.
func (g *gate) recordDenial(c dialect.Call, reason string) {
	if g.role == dispatched {
		_ = channel.Send(g.channel, channel.Message{
			Kind: channel.Denial, Subject: mask(subject(c), channel.MaxSubject), Text: mask(reason, channel.MaxText),
		})
		return
	}
	if g.Gate.InterventionTracking {
		_ = g.record(journal.Entry{Type: journal.Denial, Issue: journal.ActiveIssue(g.root), Agent: string(c.Agent), Subject: subject(c), Text: reason})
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
		Type: journal.Steering, Issue: journal.ActiveIssue(g.root), Agent: string(c.Agent), Subject: what, Text: mask(subject(c), channel.MaxSubject),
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

// mask hides secrets in s, and then cuts it to limit bytes. The other order
// would leave the start of a secret that straddles the limit.
func mask(s string, limit int) string {
	const longestSecret = 16 << 10
	var secrets []string
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if redact.SecretName(name) {
			secrets = append(secrets, value)
		}
	}
	return text.Cut(redact.New(secrets...).String(text.Cut(s, limit+longestSecret)), limit)
}
