package dialect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
)

// MaxPayload is the size in bytes of the largest payload that is read.
const MaxPayload = 16 << 20

// Call is one hook call.
type Call struct {
	Agent Agent
	Event Event
	// Name is the agent's own name for the event.
	Name    string
	Session string
	// Dir is the absolute folder that the agent works in.
	Dir string
	// Tool is the agent's own name for the tool.
	Tool string
	// Uses is what a tool call does: one thing, or one for each file of a patch.
	Uses []Use

	payload gjson.Result
}

// Read reads one payload.
func Read(r io.Reader) (Call, error) {
	var buffer bytes.Buffer
	buffer.Grow(2 << 10)
	if _, err := buffer.ReadFrom(io.LimitReader(r, MaxPayload+1)); err != nil {
		return Call{}, err
	}
	if buffer.Len() > MaxPayload {
		return Call{}, fmt.Errorf("it is over the limit of %d MiB; do the work in smaller calls", MaxPayload>>20)
	}
	data := bytes.TrimPrefix(buffer.Bytes(), []byte("\ufeff"))
	if !json.Valid(data) {
		return Call{}, fmt.Errorf("it is not JSON: %w", json.Unmarshal(data, new(json.RawMessage)))
	}
	return parse(gjson.ParseBytes(data))
}

func parse(payload gjson.Result) (Call, error) {
	c := Call{payload: payload}
	if c.Name = c.field("hook_event_name"); c.Name == "" {
		return c, errors.New("it has no hook_event_name")
	}
	c.Event = EventNamed(c.Name)
	c.Agent = recognise(payload, c.Name, c.Event)
	c.Session = c.field("session_id")
	var err error
	if c.Dir, err = filepath.Abs(c.field("cwd")); err != nil {
		return c, fmt.Errorf("it has no usable cwd: %w", err)
	}
	if !c.Event.OnTool() {
		return c, nil
	}
	if c.Tool = c.field("tool_name"); c.Tool == "" {
		return c, errors.New("it has no tool_name")
	}
	c.Uses, err = c.uses(payload.Get("tool_input"))
	if c.Event == AfterTool {
		// The call has happened, so there is nothing left to refuse.
		return c, nil
	}
	return c, err
}

func (c Call) field(name string) string { return c.payload.Get(name).Str }

// Prompt returns the text that starts a turn.
func (c Call) Prompt() string { return c.field("prompt") }

// Trigger returns what caused an event that is not about a tool, such as
// "startup" or "compact".
func (c Call) Trigger() string {
	return cmp.Or(c.field("source"), c.field("reason"), c.field("trigger"), c.field("notification_type"))
}

// Interrupted reports whether a person stopped the tool while it ran.
func (c Call) Interrupted() bool {
	return c.payload.Get("is_interrupt").Bool() || c.payload.Get("tool_response.interrupted").Bool()
}

// Weight estimates how many characters the call adds to the model's context.
func (c Call) Weight() int {
	size := func(name string) int { return len(c.payload.Get(name).Raw) }
	switch {
	case c.Event == BeforeAgent:
		return size("prompt")
	case c.Event == AfterAgent:
		return size("last_assistant_message") + size("prompt_response")
	// A subagent has a context of its own.
	case c.Event != AfterTool, size("agent_id") > 0:
		return 0
	// An edit's response repeats the whole file, which the model is not shown.
	case len(c.Uses) > 0 && c.Uses[0].Writes:
		return size("tool_input")
	}
	return size("tool_input") + size("error") + cmp.Or(size("tool_response.llmContent"), size("tool_response"))
}

// Project returns the folder that the session started in, if the agent tells.
func (c Call) Project() string { return os.Getenv(c.Agent.ProjectVariable()) }

// Input returns the tool's arguments as JSON.
func (c Call) Input() string { return c.payload.Get("tool_input").Raw }

// Rewritten returns the call with the fields of the JSON object changes laid
// over the tool's arguments.
func (c Call) Rewritten(changes string) (Call, error) {
	return parse(gjson.Parse(setRaw(c.payload.Raw, "tool_input", Overlay(cmp.Or(c.Input(), "{}"), changes))))
}

// Overlay returns a JSON object with the fields of another laid over it.
func Overlay(object, changes string) string {
	for key, value := range gjson.Parse(changes).ForEach {
		object = setRaw(object, gjson.Escape(key.Str), value.Raw)
	}
	return object
}

// ShellCall returns the call that Claude Code makes before it runs a command in dir.
func ShellCall(dir, command string) Call {
	use := Use{Tool: "Bash", Input: set("{}", "command", command), Shell: true, Command: command, Dir: dir}
	return Call{Agent: Claude, Event: BeforeTool, Name: BeforeTool.claudeName(), Dir: dir, Tool: use.Tool, Uses: []Use{use}}
}
