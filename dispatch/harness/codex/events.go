package codex

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness/resume"
)

func read(event gjson.Result) (e resume.Event) {
	item := event.Get("item")
	switch event.Get("type").Str {
	case "thread.started":
		e.Session = event.Get("thread_id").Str
	case "item.started":
		e.Tool, e.Subject = call(item)
	case "item.completed":
		// An item of type "error" is only a warning, such as that about hook trust.
		if item.Get("type").Str == "agent_message" {
			e.Said = item.Get("text").Str + "\n"
		}
		e.Reply = cmp.Or(item.Get("aggregated_output").Str, item.Get("result.content.0.text").Str, item.Get("error.message").Str)
		e.Failed = item.Get("status").Str == "failed"
	case "error":
		e.Problem = event.Get("message").Str
	case "turn.completed":
		e.Done = true
	}
	return e
}

func call(item gjson.Result) (tool, subject string) {
	switch item.Get("type").Str {
	case "command_execution":
		return "exec_command", item.Get("command").Str
	case "file_change":
		var paths []string
		for _, path := range item.Get("changes.#.path").Array() {
			paths = append(paths, path.Str)
		}
		return "apply_patch", strings.Join(paths, ", ")
	case "mcp_tool_call":
		return item.Get("server").Str + "." + item.Get("tool").Str, item.Get("arguments").Raw
	case "web_search":
		return "web_search", item.Get("query").Str
	}
	return "", ""
}
