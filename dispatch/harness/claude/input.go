package claude

import (
	"encoding/json"
	"io"

	"github.com/google/uuid"
)

// backlog is how many lines may wait for a process that has stopped reading.
const backlog = 256

// input writes to Claude Code's stdin without ever blocking its caller, who
// must go on reading events and must be able to end a frozen process.
type input struct {
	lines  chan inputLine
	closed bool
	// unread is the id of the last message, until the program has taken it.
	unread string
}

type inputLine struct {
	Type      string          `json:"type"`
	UUID      string          `json:"uuid,omitempty"`
	Message   *userMessage    `json:"message,omitempty"`
	RequestID string          `json:"request_id,omitempty"`
	Request   *controlRequest `json:"request,omitempty"`
}

type userMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type controlRequest struct {
	Subtype string `json:"subtype"`
	// SkipBehaviors keeps get_usage from reading past sessions' transcripts.
	SkipBehaviors bool `json:"skip_behaviors,omitempty"`
}

func newInput(stdin io.WriteCloser) *input {
	lines := make(chan inputLine, backlog)
	go func() {
		defer stdin.Close()
		encoder := json.NewEncoder(stdin)
		for line := range lines {
			_ = encoder.Encode(line) // a process that is gone shows on the output side
		}
	}()
	return &input{lines: lines}
}

func (in *input) say(text string) {
	in.unread = uuid.NewString()
	in.send(inputLine{Type: "user", UUID: in.unread, Message: &userMessage{Role: "user", Content: text}})
}

func (in *input) control(subtype string) {
	request := &controlRequest{Subtype: subtype, SkipBehaviors: subtype == "get_usage"}
	in.send(inputLine{Type: "control_request", RequestID: uuid.NewString(), Request: request})
}

func (in *input) send(line inputLine) {
	if !in.closed && len(in.lines) < backlog {
		in.lines <- line
	}
}

// close lets the program exit once it has finished what it is doing.
func (in *input) close() {
	if !in.closed {
		in.closed = true
		close(in.lines)
	}
}
