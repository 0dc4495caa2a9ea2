package modeltest

import (
	"encoding/json"
	"net/http"
)

const answerTool = "StructuredOutput"

// Step is the model's answer to one request. Bash, Write, MCP tools and the final
// answer go by Claude Code's names, and are translated for the other programs.
type Step struct {
	Text string
	// Tool and Input, a JSON object, make the answer a tool call.
	Tool  string
	Input json.RawMessage

	// Status, if set, makes the answer an API error of type ErrorType, with Text
	// as its message.
	Status    int
	ErrorType string
	Header    http.Header

	// Until, if set, holds the answer back until it is closed or the client leaves.
	Until <-chan struct{}
	// Stay repeats the step for every later request.
	Stay bool
}

// Say answers with text, which ends the turn.
func Say(text string) Step { return Step{Text: text} }

// Call uses a tool. Its input is marshalled as JSON.
func Call[T any](tool string, input T) Step {
	data, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return Step{Tool: tool, Input: data}
}

// Bash runs a shell command.
func Bash(command string) Step { return Call("Bash", map[string]string{"command": command}) }

// Finish ends a dispatched agent's turn with the claim that the work is done.
func Finish(summary string) Step {
	return Call(answerTool, map[string]string{"status": "done", "summary": summary})
}

// Findings ends a reviewer's turn.
func Findings(all ...string) Step {
	return Call(answerTool, map[string][]string{"findings": append([]string{}, all...)})
}

// Hang never answers.
func Hang() Step { return Step{Until: make(chan struct{})} }

// Fail answers this and every later request with an API error.
func Fail(status int, errorType, message string) Step {
	return Step{Status: status, ErrorType: errorType, Text: message, Stay: true}
}
