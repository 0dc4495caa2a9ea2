package modeltest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

var google = wire{
	answer: func(w http.ResponseWriter, r Request, step Step) {
		var parts []string
		if step = step.asText(); step.Text != "" {
			parts = append(parts, `{"text":`+encode(step.Text)+`}`)
		}
		if step.Tool != "" {
			tool := cmp.Or(map[string]string{"Bash": "run_shell_command", "Write": "write_file"}[step.Tool], strings.Replace(step.Tool, "__", "_", 2))
			parts = append(parts, `{"functionCall":{"name":"`+tool+`","args":`+string(step.Input)+`}}`)
		}
		body := fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],"modelVersion":%s,`+
			`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
			strings.Join(parts, ","), encode(r.Model), inputTokens, outputTokens, inputTokens+outputTokens)
		if !r.streamed {
			writeJSON(w, http.StatusOK, body)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\r\n\r\n", body)
	},
	failure: func(step Step) string {
		return fmt.Sprintf(`{"error":{"code":%d,"message":%s,"status":%s,"details":[{"reason":%[3]s}]}}`, step.Status, encode(step.Text), encode(step.ErrorType))
	},
}
