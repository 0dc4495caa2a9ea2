package dialect

import (
	"fmt"
	"io"
	"strings"
)

// Blocked is the exit code that, with a reason on stderr, every agent takes
// for a refusal.
const Blocked = 2

// Reply is the answer to a call. The zero Reply leaves the call to the agent's
// own permission settings.
type Reply struct {
	// Denial is why the call must not go ahead.
	Denial string
	// Ask is why the person should be asked first. See Call.CanAsk.
	Ask string
	// Grant lets the tool run without asking anybody.
	Grant bool
	// Stop is why the agent should end its turn.
	Stop string
	// Input replaces the tool's arguments. See Call.CanRewrite.
	Input string
	// Context is shown to the model. See Call.CarriesContext.
	Context []string
	// Notices are shown to the person.
	Notices []string
	// Model is a hook's hookSpecificOutput for a model event, passed on as it is.
	Model string
}

// CanAsk reports whether the agent obeys Reply.Ask. The others run the tool.
func (c Call) CanAsk() bool { return c.Agent == Claude && c.Event == BeforeTool }

// CanRewrite reports whether the agent obeys Reply.Input.
func (c Call) CanRewrite() bool { return c.Agent != Codex && c.Event == BeforeTool }

// CarriesContext reports whether Reply.Context reaches the model from this call.
func (c Call) CarriesContext() bool {
	if c.Event == BeforeTool {
		return c.Agent.ClaudeStyle()
	}
	return c.Event == SessionStart || c.Event == BeforeAgent || c.Event == AfterTool
}

// Answer writes r in the agent's dialect and returns the exit code.
func (c Call) Answer(r Reply, stdout, stderr io.Writer) int {
	if r.Denial != "" {
		// With this, Claude Code shows the model the reason and not the hook's command line too.
		if c.Agent == Claude && c.Event == BeforeTool {
			fmt.Fprintln(stdout, setRaw("{}", "hookSpecificOutput", permission(set("{}", "hookEventName", c.Name), "deny", r.Denial)))
		}
		fmt.Fprintln(stderr, r.Denial)
		return Blocked
	}
	answer := "{}"
	if specific := c.specific(r); specific != "{}" {
		answer = setRaw(answer, "hookSpecificOutput", set(specific, "hookEventName", c.Name))
	}
	if r.Grant && !c.Agent.ClaudeStyle() {
		answer = set(answer, "decision", "allow")
	}
	if r.Stop != "" {
		answer = set(setRaw(answer, "continue", "false"), "stopReason", r.Stop)
	}
	if len(r.Notices) > 0 {
		answer = set(answer, "systemMessage", strings.Join(r.Notices, "\n"))
	}
	if answer != "{}" {
		fmt.Fprintln(stdout, answer)
	}
	return 0
}

func (c Call) specific(r Reply) string {
	if r.Model != "" {
		return r.Model
	}
	specific := "{}"
	if r.Ask != "" {
		specific = permission(specific, "ask", r.Ask)
	} else if r.Grant && c.Agent == Claude {
		specific = set(specific, "permissionDecision", "allow")
	}
	if r.Input != "" && c.Agent.ClaudeStyle() {
		specific = setRaw(specific, "updatedInput", r.Input)
	} else if r.Input != "" {
		specific = setRaw(specific, "tool_input", r.Input)
	}
	if len(r.Context) > 0 && c.CarriesContext() {
		specific = set(specific, "additionalContext", strings.Join(r.Context, "\n\n"))
	}
	return specific
}

func permission(specific, decision, reason string) string {
	return set(set(specific, "permissionDecision", decision), "permissionDecisionReason", reason)
}
