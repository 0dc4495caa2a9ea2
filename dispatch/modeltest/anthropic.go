package modeltest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

var anthropic = wire{
	answer: func(w http.ResponseWriter, r Request, step Step) {
		if m := reply(r.Model, step); r.streamed {
			writeStream(w, m)
		} else {
			writeJSON(w, http.StatusOK, encode(m))
		}
	},
	failure: func(step Step) string {
		return `{"type":"error","error":` + encode(map[string]string{"type": step.ErrorType, "message": step.Text}) + `}`
	},
}

type message struct {
	ID         string  `json:"id"`
	Type       string  `json:"type"`
	Role       string  `json:"role"`
	Model      string  `json:"model"`
	Content    []block `json:"content"`
	StopReason string  `json:"stop_reason,omitempty"`
	Usage      usage   `json:"usage"`
}

type block struct {
	Type  string          `json:"type"`
	Text  string          `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func reply(model string, step Step) message {
	m := message{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: model,
		StopReason: "end_turn", Usage: usage{Input: inputTokens, Output: outputTokens},
	}
	if step.Text != "" {
		m.Content = append(m.Content, block{Type: "text", Text: step.Text})
	}
	if step.Tool != "" {
		m.Content = append(m.Content, block{Type: "tool_use", ID: "toolu_" + rand.Text(), Name: step.Tool, Input: step.Input})
		m.StopReason = "tool_use"
	}
	return m
}

func writeStream(w http.ResponseWriter, m message) {
	event := events(w)
	head := m
	head.Content, head.StopReason, head.Usage.Output = []block{}, "", 1
	event("message_start", `,"message":`+encode(head))
	for i, b := range m.Content {
		start, delta := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(b.Text)+`}`
		if b.Type == "tool_use" {
			delta = `{"type":"input_json_delta","partial_json":` + encode(string(b.Input)) + `}`
			b.Input = json.RawMessage("{}")
			start = encode(b)
		}
		index := fmt.Sprintf(`,"index":%d`, i)
		event("content_block_start", index+`,"content_block":`+start)
		event("content_block_delta", index+`,"delta":`+delta)
		event("content_block_stop", index)
	}
	event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, m.StopReason, m.Usage.Output))
	event("message_stop", "")
}
