package modeltest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

var openAI = wire{
	answer: func(w http.ResponseWriter, r Request, step Step) {
		step = step.asText()
		event, id := events(w), encode("resp_"+rand.Text())
		event("response.created", `,"response":{"id":`+id+`}`)
		if step.Text != "" {
			event("response.output_item.done", `,"item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":`+encode(step.Text)+`}]}`)
		}
		if step.Tool != "" {
			event("response.output_item.done", `,"item":{"call_id":"call_`+rand.Text()+`",`+codexCall(r, step)+`}`)
		}
		event("response.completed", fmt.Sprintf(`,"response":{"id":%s,"model":%s,"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}`,
			id, encode(r.Model), inputTokens, outputTokens, inputTokens+outputTokens))
	},
	failure: func(step Step) string {
		return `{"error":` + encode(map[string]string{"type": step.ErrorType, "code": step.ErrorType, "message": step.Text}) + `}`
	},
}

// codexCall returns the fields of a call. Most of Codex's models have one tool,
// which runs JavaScript that calls the others.
func codexCall(r Request, step Step) string {
	tool, input, freeform := step.Tool, string(step.Input), false
	argument := func(name string) string { return gjson.GetBytes(step.Input, name).Str }
	switch tool {
	case "Bash":
		tool, input = "exec_command", `{"cmd":`+encode(argument("command"))+`,"yield_time_ms":30000}`
	case "Write":
		added := strings.ReplaceAll(strings.TrimSuffix(argument("content"), "\n"), "\n", "\n+")
		tool, freeform = "apply_patch", true
		input = encode("*** Begin Patch\n*** Add File: " + argument("file_path") + "\n+" + added + "\n*** End Patch\n")
	case "exec":
		freeform = true
	}
	if len(r.Tools) == 0 && tool != "exec" {
		tool, input, freeform = "exec", encode("text(await tools."+tool+"("+input+"))"), true
	}
	if freeform {
		return `"type":"custom_tool_call","name":"` + tool + `","input":` + input
	}
	return `"type":"function_call","name":"` + tool + `","arguments":` + encode(input)
}
