package hookgate

import (
	"fmt"
	"strings"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/journal"
	"sentinel/internal/config"
)

// remind keeps the session's counters for a call that goes ahead, and adds to
// the reply whatever the model should now be told.
func (g *gate) remind(c dialect.Call, v verdict, reply *dialect.Reply) {
	for _, comment := range v.comments {
		// crosslink has the comment; failing to copy it costs only a reminder.
		_ = g.record(journal.Entry{Type: journal.Note, Issue: comment.issue, Subject: comment.kind, Text: comment.text})
	}
	reply.Context = append(reply.Context, v.reminders...)
	if c.Event == dialect.SessionStart && g.tracked {
		g.journal.Prune()
		if briefing := g.briefing(); briefing != "" {
			reply.Context = append(reply.Context, briefing)
		}
	}
	if !g.counts(c, v, reply) {
		return
	}
	prompt := c.Event == dialect.BeforeAgent && !strings.HasPrefix(c.Prompt(), "<task-notification>")
	drift := v.drift || prompt && g.Gate.Tracking != config.Relaxed && g.activeIssue() == ""
	steering := c.Interrupted()
	err := g.journal.Update(c.Session, func(s *journal.Session) {
		steering = steering || prompt && s.Started
		s.Started = s.Started || prompt || c.Event.OnTool()
		if drift {
			s.Drift++
			s.Pending = append(s.Pending, g.driftReminder(s.Drift, prompt)...)
		} else if prompt || s.Drift > 0 && journal.ActiveIssue(g.root) != "" {
			s.Drift = 0
		}
		s.Pending = append(s.Pending, g.spend(c, s)...)
		reply.Context, s.Pending = g.deliver(c, append(s.Pending, reply.Context...))
	})
	if err != nil && c.Event == dialect.SessionStart {
		reply.Notices = append(reply.Notices, fmt.Sprintf("hookgate cannot keep its counters, so some reminders will be missing: %v", err))
	}
	if steering {
		g.recordSteering(c)
	}
}

// counts reports whether a call can touch the session's counters. Most calls
// before a tool cannot, and so write nothing.
func (g *gate) counts(c dialect.Call, v verdict, reply *dialect.Reply) bool {
	switch c.Event {
	case dialect.BeforeTool:
		return v.drift || len(reply.Context) > 0 && !c.CarriesContext()
	case dialect.AfterTool:
		return g.tracked || !c.Agent.ClaudeStyle() && len(g.Hooks.Groups) > 0
	}
	return g.tracked && (c.Event == dialect.SessionStart || c.Event == dialect.BeforeAgent || c.Event == dialect.AfterAgent)
}

// deliver splits reminders into those that c carries now and those that must wait.
func (g *gate) deliver(c dialect.Call, reminders []string) (now, later []string) {
	const most = 8
	// Headless, Gemini CLI puts this context before the prompt, and drops every
	// prompt that starts so when it resumes the session.
	losesPrompt := g.role == dispatched && c.Event == dialect.SessionStart && !c.Agent.ClaudeStyle()
	if c.CarriesContext() && !losesPrompt {
		return reminders, nil
	}
	return nil, reminders[max(0, len(reminders)-most):]
}

// driftReminder returns what to say at the count'th step with no active issue.
// Changes always get a reminder; from the threshold on, prompts do too.
func (g *gate) driftReminder(count int, prompt bool) []string {
	switch {
	case count >= g.Gate.DriftThreshold:
		return []string{fmt.Sprintf("hookgate: there is still no active issue (step %d without one), so this work is not tracked. Set one before any further change. %s", count, g.howToWork())}
	case prompt:
		return nil
	}
	return []string{"hookgate: this change has no active issue. " + g.howToWork()}
}

// spend adds c to the estimate of the context used, and returns a reminder each
// time that it reaches the budget.
func (g *gate) spend(c dialect.Call, s *journal.Session) []string {
	if c.Event == dialect.SessionStart && c.Trigger() != "resume" {
		s.Chars = 0
	}
	s.Chars += c.Weight()
	if budget := g.Gate.ContextBudgetChars; budget <= 0 || s.Chars < budget {
		return nil
	}
	used := s.Chars
	s.Chars = 0
	return []string{strings.TrimSpace(fmt.Sprintf(
		"hookgate: this session has used about %d characters of context, which reaches its budget of %d, and earlier details may soon be lost. Save what matters now with `%s note --kind observation \"TEXT\"`.\n%s",
		used, g.Gate.ContextBudgetChars, g.self(), g.briefing()))}
}

// briefing tells the model the rules, so that it need not find them by being refused.
func (g *gate) briefing() string {
	var lines []string
	if len(g.Gate.Blocked) > 0 {
		lines = append(lines, "hookgate refuses these commands, however they are spelled: "+strings.Join(g.Gate.Blocked, ", ")+".")
	}
	if g.role != dispatched && g.Gate.Tracking != config.Relaxed {
		if issue := g.activeIssue(); issue != "" {
			lines = append(lines, "The active issue is "+issue+".")
		} else {
			lines = append(lines, "Changes need an active issue, and there is none. "+g.howToWork())
		}
	}
	if g.Gate.Comments != config.CommentsOff && !g.ReadOnly {
		lines = append(lines, fmt.Sprintf("Record your plan, your result and any decision worth keeping with `%s note --kind KIND \"TEXT\"`, where KIND is one of %s.",
			g.self(), strings.Join(noteKinds, ", ")))
	}
	return strings.Join(lines, "\n")
}
