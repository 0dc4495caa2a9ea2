package hookgate

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/grant"
	"sentinel/hookgate/userhook"
	"sentinel/internal/config"
	"sentinel/internal/scope"
	"sentinel/internal/text"
)

const maxPolicy = 16 << 20

// ClaudeEvents are the hook events that a Claude Code settings file should
// route to the gate.
var ClaudeEvents = dialect.Claude.Events()

// Policy is every rule for a dispatched agent, fixed before the agent starts.
type Policy struct {
	Gate  config.Gate  `json:"gate"`
	Hooks userhook.Set `json:"hooks"`
	// Admitted is kickoff.allowed_tools.
	Admitted grant.List `json:"allowed_tools,omitempty"`
	// Servers defines the MCP servers whose tools are admitted.
	Servers map[string]json.RawMessage `json:"servers,omitempty"`

	// Workspace is the folder that the agent works in, and Scope the part of it
	// that file tools may change.
	Workspace string      `json:"workspace"`
	Scope     scope.Scope `json:"scope"`
	// ReadOnly is for a reviewer, who may change nothing.
	ReadOnly bool `json:"read_only,omitempty"`
}

// Freeze reads the rules for agents in all three formats from cfg.Root. The
// caller sets Workspace, Scope and ReadOnly for each run.
func Freeze(cfg config.Config) (Policy, error) {
	hooks, problems := loadHooks(cfg.Root)
	for _, problem := range problems {
		if problem.Fatal {
			return Policy{}, problem
		}
	}
	p := Policy{Gate: cfg.Agents, Hooks: hooks, Admitted: cfg.Kickoff.AllowedTools}
	var err error
	p.Servers, _, err = p.Admitted.Servers(cfg.Root)
	return p, err
}

// Write saves the gate's copy of p, for its --policy flag. That leaves out the
// MCP servers, whose definitions may hold secrets.
func (p Policy) Write(path string) error {
	p.Servers = nil
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readPolicy(path string) (Policy, error) {
	var p Policy
	content, err := text.ReadFile(path, maxPolicy)
	if err == nil {
		err = json.Unmarshal([]byte(content), &p)
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	if p.Workspace == "" {
		return p, fmt.Errorf("%s names no workspace", path)
	}
	return p, nil
}

// Tools returns the names of the built-in tools to give the agent.
func (p Policy) Tools() []string {
	if p.ReadOnly {
		return []string{"Bash", "Read", "Glob", "Grep"}
	}
	return p.Admitted.BuiltIn()
}

// MCPConfig returns the admitted servers in the form of .mcp.json, or nil if
// there are none.
func (p Policy) MCPConfig() []byte {
	if len(p.Servers) == 0 || p.ReadOnly {
		return nil
	}
	// The definitions were parsed as JSON, so they cannot fail to encode.
	data, _ := json.Marshal(map[string]map[string]json.RawMessage{"mcpServers": p.Servers})
	return data
}

// HookTimeout returns how long the agent should wait for the gate, which runs
// the users' hooks.
func (p Policy) HookTimeout() time.Duration { return 30*time.Second + p.Hooks.Longest() }
