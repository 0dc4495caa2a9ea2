package gemini

import (
	"cmp"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/harness/resume"
	"sentinel/dispatch/verdict"
)

func read(event gjson.Result) (e resume.Event) {
	switch event.Get("type").Str {
	case "init":
		e.Session = event.Get("session_id").Str
	case "message":
		if event.Get("role").Str == "assistant" {
			e.Said = event.Get("content").Str
		}
	case "tool_use":
		e.Tool, e.Subject = event.Get("tool_name").Str, harness.Subject(event.Get("parameters"))
	case "tool_result":
		e.Replied, e.Failed = true, event.Get("status").Str == "error"
		e.Reply = cmp.Or(event.Get("output").Str, event.Get("error.message").Str)
	case "error":
		e.Problem = event.Get("message").Str
	case "result":
		e.Done, e.Problem = event.Get("status").Str == "success", event.Get("error.message").Str
		stats := event.Get("stats")
		cached := stats.Get("cached").Int()
		e.Tokens = verdict.Tokens{Input: stats.Get("input_tokens").Int() - cached, CachedInput: cached, Output: stats.Get("output_tokens").Int()}
	}
	return e
}
