package userhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/dialect"
)

// Outcome is what hooks answered. It has no way to say "allow": a hook cannot
// grant what the policy or a person's own settings would not.
type Outcome struct {
	// Reply has no Grant and no Input.
	dialect.Reply
	// Changes is a JSON object of the tool's arguments to replace.
	Changes string
	// Failures describes each hook that came to no answer.
	Failures []string

	announced []string
}

func (o *Outcome) merge(next Outcome) {
	o.Denial, o.Ask, o.Stop = cmp.Or(o.Denial, next.Denial), cmp.Or(o.Ask, next.Ask), cmp.Or(o.Stop, next.Stop)
	o.Model = cmp.Or(next.Model, o.Model)
	o.Context = append(o.Context, next.Context...)
	o.Notices = append(o.Notices, next.Notices...)
	o.Failures = append(o.Failures, next.Failures...)
	o.announced = append(o.announced, next.announced...)
	if next.Changes != "" {
		o.Changes = dialect.Overlay(cmp.Or(o.Changes, "{}"), next.Changes)
	}
}

// outcome reads a hook's answer. Every agent's way of answering is understood,
// whichever file the hook is in.
func (r result) outcome(h Hook, s Selector) Outcome {
	var o Outcome
	hook := fmt.Sprintf("The hook %.80q (%s)", h.ID(), h.Source)
	if r.err != nil {
		o.Failures = []string{fmt.Sprintf("%s failed: %v", hook, r.err)}
		return o
	}
	answer, text := parseAnswer(r.stdout)
	specific := answer.Get("hookSpecificOutput")
	reason := cmp.Or(specific.Get("permissionDecisionReason").Str, answer.Get("reason").Str)
	decided := func(decision string) bool {
		return answer.Get("decision").Str == decision || specific.Get("permissionDecision").Str == decision
	}
	switch {
	case r.code == dialect.Blocked, decided("deny"), decided("block"):
		o.Denial = hook + " refused this: " + cmp.Or(reason, r.stderr, text, "it gave no reason")
		return o
	case r.code != 0:
		o.Notices = []string{strings.TrimSpace(fmt.Sprintf("%s exited with code %d. %s", hook, r.code, r.stderr))}
		return o
	case decided("ask"):
		o.Ask = hook + " wants a person to approve this: " + cmp.Or(reason, "it gave no reason")
	}
	if answer.Get("continue").Type == gjson.False {
		o.Stop = hook + " stopped the turn: " + cmp.Or(answer.Get("stopReason").Str, reason, "it gave no reason")
	}
	for _, name := range [...]string{"updatedInput", "tool_input"} {
		if changes := specific.Get(name); changes.IsObject() && s.Event == dialect.BeforeTool {
			o.Changes = changes.Raw
		}
	}
	if s.Event.OnModel() && specific.IsObject() {
		o.Model = specific.Raw
	}
	// Plain output is context for a prompt under Claude Code, and a notice under Tabnine.
	context, notice := specific.Get("additionalContext").Str, answer.Get("systemMessage").Str
	if !s.Agent.ClaudeStyle() {
		notice = cmp.Or(notice, text)
	} else if s.Event == dialect.BeforeAgent {
		context = cmp.Or(context, text)
	}
	o.Context, o.Notices = nonEmpty(context), nonEmpty(notice)
	return o
}

// parseAnswer returns a hook's JSON answer, or else its plain text. A stray
// line before the JSON must not turn a refusal into nothing.
func parseAnswer(stdout string) (answer gjson.Result, text string) {
	text = strings.TrimSpace(stdout)
	for _, candidate := range [...]string{text, text[strings.LastIndex(text, "\n{")+1:]} {
		if strings.HasPrefix(candidate, "{") && json.Valid([]byte(candidate)) {
			return gjson.Parse(candidate), ""
		}
	}
	return answer, text
}

func nonEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}
