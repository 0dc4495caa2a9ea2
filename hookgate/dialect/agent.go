// Package dialect reads and writes the hook protocols of Claude Code, Codex,
// Gemini CLI and Tabnine, and translates between them. It knows no rules.
package dialect

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// Agent names a coding agent's CLI.
type Agent string

const (
	Claude  Agent = "Claude Code"
	Codex   Agent = "Codex"
	Gemini  Agent = "Gemini CLI"
	Tabnine Agent = "Tabnine"
)

// Agents lists every agent that the gate serves.
var Agents = []Agent{Claude, Codex, Gemini, Tabnine}

// ClaudeStyle reports whether a uses Claude Code's names for events and tools.
// The others use Gemini CLI's.
func (a Agent) ClaudeStyle() bool { return a == Claude || a == Codex }

// Settings returns the project file that holds a's hooks on this machine, from
// the project's root.
func (a Agent) Settings() string {
	switch a {
	case Claude:
		return ".claude/settings.local.json"
	case Codex:
		return ".codex/hooks.json"
	case Gemini:
		return ".gemini/settings.json"
	}
	return ".tabnine/agent/settings.json"
}

// Folder returns the name of a's folder, in a project or a home folder.
func (a Agent) Folder() string {
	folder, _, _ := strings.Cut(a.Settings(), "/")
	return folder
}

// ProjectVariable returns the environment variable in which a tells its hooks
// the folder that the session started in. Codex has none, and hooks written for
// it expect Claude Code's.
func (a Agent) ProjectVariable() string {
	switch a {
	case Gemini:
		return "GEMINI_PROJECT_DIR"
	case Tabnine:
		return "TABNINE_PROJECT_DIR"
	}
	return "CLAUDE_PROJECT_DIR"
}

// recognise tells the agents apart. Each pair shares its event names, so within
// a pair it goes by the fields that only one sends and where it keeps its transcript.
func recognise(payload gjson.Result, name string, event Event) Agent {
	transcript := payload.Get("transcript_path").Str
	keeps := func(a Agent) bool { return strings.Contains(transcript, "/"+a.Folder()+"/") }
	geminiStyle := name == string(event)
	if event.claudeName() == string(event) {
		geminiStyle = payload.Get("timestamp").Exists()
	}
	switch {
	case !geminiStyle && (payload.Get("turn_id").Exists() || strings.HasPrefix(filepath.Base(transcript), "rollout-")):
		return Codex
	case !geminiStyle:
		return Claude
	case keeps(Tabnine), !keeps(Gemini) && os.Getenv(Tabnine.ProjectVariable()) != "":
		return Tabnine
	}
	return Gemini
}
