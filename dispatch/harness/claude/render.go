package claude

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
)

// render writes a message for people: what the agent says, each call, and the
// start of each answer.
func render(w io.Writer, event gjson.Result, workspace string) {
	if !event.Get("message.content").IsArray() {
		return // the runner's own message, echoed
	}
	for _, block := range event.Get("message.content").Array() {
		switch block.Get("type").Str {
		case "text":
			if event.Get("type").Str == "assistant" {
				fmt.Fprintln(w, strings.TrimSpace(block.Get("text").Str))
			}
		case "tool_use":
			harness.ShowCall(w, block.Get("name").Str, harness.Subject(block.Get("input")), workspace)
		case "tool_result":
			content := block.Get("content")
			harness.ShowReply(w, cmp.Or(content.Str, content.Get(`#(type=="text").text`).Str), block.Get("is_error").Bool())
		}
	}
}
