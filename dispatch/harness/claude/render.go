package claude

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// shownLines is how much of a tool's input or output is shown. Cuts fall between
// lines, so that a secret is either whole, and masked, or absent.
const shownLines = 8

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
			excerpt(w, "> "+block.Get("name").Str+": ", strings.ReplaceAll(subject(block.Get("input")), workspace+"/", ""))
		case "tool_result":
			content, lead := block.Get("content"), "    "
			if block.Get("is_error").Bool() {
				lead = "  ! "
			}
			excerpt(w, lead, cmp.Or(content.Str, content.Get(`#(type=="text").text`).Str))
		}
	}
}

// subject picks the field that says most about a call.
func subject(input gjson.Result) string {
	for _, field := range []string{"command", "file_path", "pattern", "url", "summary"} {
		if value := input.Get(field).Str; value != "" {
			return value
		}
	}
	return input.Raw
}

func excerpt(w io.Writer, lead, content string) {
	if content = strings.TrimSpace(content); content == "" {
		return
	}
	lines := strings.SplitN(content, "\n", shownLines+1)
	if len(lines) > shownLines {
		lines[shownLines] = fmt.Sprintf("(%d more lines)", strings.Count(lines[shownLines], "\n")+1)
	}
	fmt.Fprintln(w, lead+strings.Join(lines, "\n    "))
}
