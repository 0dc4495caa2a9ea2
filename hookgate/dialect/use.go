package dialect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Use is one thing that a tool call does, in Claude Code's terms.
type Use struct {
	Tool string
	// Input holds the arguments as JSON.
	Input string
	// Shell is set for a tool that runs Command in the absolute folder Dir.
	Shell        bool
	Command, Dir string
	// Writes is set for a tool that changes the file at Path.
	Writes bool
	// Path is absolute but not cleaned, since ".." after a link is not the
	// folder that it seems to be.
	Path string
}

// tools pairs Claude Code's names with Gemini CLI's. The first match wins.
var tools = [...]struct{ claude, gemini string }{
	{"Bash", "run_shell_command"},
	{"Monitor", "run_shell_command"},
	{"Write", "write_file"},
	{"Edit", "replace"},
	{"MultiEdit", "replace"},
	{"NotebookEdit", "replace"},
	{"Read", "read_file"},
	{"Read", "read_many_files"},
	{"Glob", "glob"},
	{"Glob", "list_directory"},
	{"Grep", "grep_search"},
	{"Grep", "search_file_content"},
	{"WebFetch", "web_fetch"},
	{"WebSearch", "google_web_search"},
	{"TodoWrite", "write_todos"},
	{"AskUserQuestion", "ask_user"},
}

// GeminiTools returns Gemini CLI's names for the tools that Claude Code calls names.
func GeminiTools(names []string) (translated []string) {
	for _, t := range tools {
		if slices.Contains(names, t.claude) && !slices.Contains(translated, t.gemini) {
			translated = append(translated, t.gemini)
		}
	}
	return translated
}

func (c Call) uses(input gjson.Result) ([]Use, error) {
	u := Use{Tool: c.claudeTool(), Input: cmp.Or(input.Raw, "{}")}
	command := input.Get("command")
	switch u.Tool {
	case "apply_patch":
		return c.patchUses(command.Str)
	case "Bash", "Monitor":
		// Monitor can also watch a socket, and then runs nothing.
		if u.Tool == "Monitor" && !command.Exists() {
			break
		}
		if command.Type != gjson.String {
			return nil, fmt.Errorf("%s has no text in tool_input.command", c.Tool)
		}
		// Gemini CLI's cwd ignores dir_path.
		u.Shell, u.Command, u.Dir = true, command.Str, filepath.Clean(c.absolute(input.Get("dir_path").Str))
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		u.Writes = true
	}
	if path := cmp.Or(input.Get("file_path").Str, input.Get("notebook_path").Str); path != "" {
		u.Path = c.absolute(path)
	} else if u.Writes {
		return nil, fmt.Errorf("%s has no text in tool_input.file_path", c.Tool)
	}
	return []Use{u}, nil
}

func (c Call) claudeTool() string {
	// Codex uses Claude Code's names for the rest.
	switch c.Tool {
	case "view_image":
		return "Read"
	case "update_plan":
		return "TodoWrite"
	case "tool_search":
		return "ToolSearch"
	}
	for _, t := range tools {
		if t.gemini == c.Tool {
			return t.claude
		}
	}
	rest, mcp := strings.CutPrefix(c.Tool, "mcp_")
	if !mcp || c.Agent.ClaudeStyle() {
		return c.Tool
	}
	// One underscore may be part of the server's name.
	if server := c.field("mcp_context.server_name"); server != "" {
		return "mcp__" + server + "__" + c.field("mcp_context.tool_name")
	}
	return "mcp__" + strings.Replace(rest, "_", "__", 1)
}

// ToolFor returns the name that agent a has for the tool of u.
func (c Call) ToolFor(a Agent, u Use) string {
	if a.ClaudeStyle() {
		return u.Tool
	}
	if !c.Agent.ClaudeStyle() {
		return c.Tool
	}
	for _, t := range tools {
		if t.claude == u.Tool {
			return t.gemini
		}
	}
	if strings.HasPrefix(u.Tool, "mcp__") {
		return strings.Replace(u.Tool, "__", "_", 2)
	}
	return u.Tool
}

func (c Call) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return os.Getenv("HOME") + "/" + rest
	}
	if filepath.IsAbs(path) {
		return path
	}
	return c.Dir + "/" + path
}
