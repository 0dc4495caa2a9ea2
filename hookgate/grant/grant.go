// Package grant says which tools a dispatched agent has: a fixed few, and those
// that kickoff.allowed_tools admits. It does not judge what they are used for.
package grant

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/dialect"
)

// basic are the tools that every dispatched agent has.
var basic = []string{"Bash", "Read", "Edit", "Write", "Glob", "Grep"}

// clerical tools touch nothing, and the agent's CLI adds them when it needs them.
var clerical = []string{"StructuredOutput", "ToolSearch", "TodoWrite"}

// List holds patterns in the form of Claude Code's allowedTools: Tool,
// Tool(specifier), mcp__server or mcp__server__tool.
type List []string

// BuiltIn returns the names of the built-in tools to give the agent.
func (l List) BuiltIn() []string {
	names := slices.Clone(basic)
	for _, pattern := range l {
		if name, _ := split(pattern); name != "" && !strings.HasPrefix(name, "mcp__") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Admits reports whether the agent has the tool of u, for these arguments.
func (l List) Admits(u dialect.Use) bool {
	if u.Shell || u.Writes || slices.Contains(basic, u.Tool) || slices.Contains(clerical, u.Tool) {
		return true
	}
	return slices.ContainsFunc(l, func(pattern string) bool {
		name, specifier := split(pattern)
		if server, tool, ok := splitMCP(name); ok {
			usedServer, usedTool, isMCP := splitMCP(u.Tool)
			return isMCP && glob(server, usedServer) && (tool == "" || glob(tool, usedTool))
		}
		return name == u.Tool && covers(specifier, u)
	})
}

// covers reports whether a use lies within a pattern's specifier. One that the
// gate cannot check covers nothing.
func covers(specifier string, u dialect.Use) bool {
	if specifier == "" || specifier == "*" {
		return true
	}
	argument := func(name string) string { return gjson.Get(u.Input, name).Str }
	switch u.Tool {
	case "WebFetch":
		domain, ok := strings.CutPrefix(specifier, "domain:")
		return ok && glob(strings.ToLower(domain), host(argument("url")))
	case "Agent":
		return glob(specifier, argument("subagent_type"))
	case "Skill":
		return glob(strings.TrimRight(strings.TrimSuffix(specifier, "*"), ": "), argument("skill")) || glob(specifier, argument("skill"))
	}
	return false
}

// host returns the host of a web address. Parsers disagree about addresses with
// a user or an escape in that part, so those have none.
func host(address string) string {
	scheme, rest, _ := strings.Cut(strings.ToLower(address), "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	if scheme != "http" && scheme != "https" || strings.ContainsAny(rest, `@\%`) {
		return ""
	}
	name, _, _ := strings.Cut(rest, ":")
	return name
}

func split(pattern string) (name, specifier string) {
	name, specifier, _ = strings.Cut(strings.TrimSpace(pattern), "(")
	// Task is the older name, which hooks never see.
	if name == "Task" {
		name = "Agent"
	}
	return name, strings.TrimSuffix(specifier, ")")
}

func splitMCP(name string) (server, tool string, ok bool) {
	rest, ok := strings.CutPrefix(name, "mcp__")
	server, tool, _ = strings.Cut(rest, "__")
	return server, tool, ok
}

func glob(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}
