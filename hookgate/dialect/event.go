package dialect

// Event is a point in a session, under Tabnine's name for it. It is empty for
// one that the gate has no use for.
type Event string

const (
	SessionStart Event = "SessionStart"
	SessionEnd   Event = "SessionEnd"
	BeforeAgent  Event = "BeforeAgent"
	AfterAgent   Event = "AfterAgent"
	BeforeTool   Event = "BeforeTool"
	AfterTool    Event = "AfterTool"
	PreCompress  Event = "PreCompress"
	Notification Event = "Notification"
)

// events pairs each event with Claude Code's name for it, where it has one.
var events = [...]struct {
	event  Event
	claude string
	codex  bool
}{
	{SessionStart, "SessionStart", true},
	{BeforeAgent, "UserPromptSubmit", true},
	{BeforeTool, "PreToolUse", true},
	{AfterTool, "PostToolUse", true},
	{AfterTool, "PostToolUseFailure", false},
	{AfterAgent, "Stop", true},
	{PreCompress, "PreCompact", false},
	{Notification, "Notification", false},
	{SessionEnd, "SessionEnd", true},
	{"BeforeModel", "", false},
	{"AfterModel", "", false},
	{"BeforeToolSelection", "", false},
}

// EventNamed returns the event that any agent calls name.
func EventNamed(name string) Event {
	for _, e := range events {
		if name != "" && (name == e.claude || name == string(e.event)) {
			return e.event
		}
	}
	return ""
}

// Events returns a's own names for the events that it should send to the gate.
func (a Agent) Events() []string {
	var names []string
	for i, e := range events {
		switch {
		case a == Claude && e.claude != "", a == Codex && e.codex:
			names = append(names, e.claude)
		case a.ClaudeStyle(), i > 0 && events[i-1].event == e.event:
		// Model events matter only to Tabnine's hooks, which Tabnine runs itself.
		case a == Gemini, e.claude != "":
			names = append(names, string(e.event))
		}
	}
	return names
}

// OnTool reports whether e concerns a tool call.
func (e Event) OnTool() bool { return e == BeforeTool || e == AfterTool }

// OnModel reports whether e concerns a request to the model, which only Gemini
// CLI and Tabnine show to hooks.
func (e Event) OnModel() bool { return e != "" && e.claudeName() == "" }

func (e Event) claudeName() string {
	for _, known := range events {
		if known.event == e {
			return known.claude
		}
	}
	return ""
}
