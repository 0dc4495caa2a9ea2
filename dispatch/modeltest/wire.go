package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Every answer has the same counts, and so the same cost.
const inputTokens, outputTokens = 1000, 100

// wire is one API's way of spelling a step.
type wire struct {
	answer func(w http.ResponseWriter, r Request, step Step)
	// failure returns the body of an error reply.
	failure func(step Step) string
}

// asText turns the final answer into the message that gives it to a program
// with no tool for that.
func (s Step) asText() Step {
	if s.Tool == answerTool {
		s.Text, s.Tool = strings.TrimSpace(s.Text+"\n```json\n"+string(s.Input)+"\n```"), ""
	}
	return s
}

// events starts a stream, and returns the function that writes one event of it.
func events(w http.ResponseWriter) func(kind, fields string) {
	w.Header().Set("Content-Type", "text/event-stream")
	return func(kind, fields string) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields)
	}
}

func writeJSON(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
