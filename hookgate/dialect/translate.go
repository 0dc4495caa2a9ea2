package dialect

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// PayloadFor returns the payload that agent a would have sent for u, which is
// the zero Use unless the event is about a tool. Fields that a does not have
// are left in.
func (c Call) PayloadFor(a Agent, u Use) string {
	payload := c.payload.Raw
	if c.Event.OnTool() {
		input := u.Input
		if u.Path != "" {
			input = set(input, "file_path", filepath.Clean(u.Path))
		}
		payload = setRaw(set(payload, "tool_name", c.ToolFor(a, u)), "tool_input", input)
	}
	if a.ClaudeStyle() == c.Agent.ClaudeStyle() {
		return payload
	}
	if a.ClaudeStyle() {
		return set(payload, "hook_event_name", c.Event.claudeName())
	}
	payload = set(payload, "hook_event_name", string(c.Event))
	payload = set(payload, "timestamp", time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	switch c.Event {
	case AfterAgent:
		return set(payload, "prompt_response", c.field("last_assistant_message"))
	case Notification:
		return set(payload, "notification_type", c.TriggerFor(a))
	case AfterTool:
		return setRaw(payload, "tool_response", c.geminiResponse())
	}
	return payload
}

// TriggerFor returns the name that agent a has for the call's trigger.
func (c Call) TriggerFor(a Agent) string {
	trigger := c.Trigger()
	if trigger == "permission_prompt" && !a.ClaudeStyle() {
		return "ToolPermission"
	}
	return trigger
}

func (c Call) geminiResponse() string {
	response, failure := c.payload.Get("tool_response"), c.field("error")
	content := cmp.Or(failure, response.String())
	if stdout := response.Get("stdout"); stdout.Exists() {
		content = stdout.Str + response.Get("stderr").Str
	} else if file := response.Get("file.content"); file.Exists() {
		content = file.Str
	}
	translated := set(set("{}", "llmContent", content), "returnDisplay", content)
	if failure != "" {
		return set(translated, "error.message", failure)
	}
	return translated
}

func set(object, path, text string) string {
	return setRaw(object, path, string(gjson.AppendJSONString(nil, text)))
}

// setRaw ignores sjson's error, which is only ever about the form of the path.
func setRaw(object, path, value string) string {
	changed, _ := sjson.SetRaw(object, path, value)
	return changed
}
