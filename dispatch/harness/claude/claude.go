// Package claude drives Claude Code headless, over its two-way JSON stream. It
// owns that program's flags and events, and knows nothing of runs.
package claude

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
)

// Harness runs the claude found on PATH.
var Harness = harness.Harness{
	Argv:          func([]string) []string { return []string{"claude"} },
	Install:       "npm install -g @anthropic-ai/claude-code",
	API:           &api,
	SelfReporting: true,
	Converses:     true,
	Open:          open,
}

// conversation is a session that each turn's process resumes.
type conversation struct {
	harness.Setup
	flags   []string
	session string
	resume  bool
	costUSD float64
	tokens  verdict.Tokens
}

func open(s harness.Setup) (harness.Agent, error) {
	c := &conversation{Setup: s, session: uuid.NewString(), flags: []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--replay-user-messages", "--include-hook-events",
		// A long answer is a sign of life while it is still being written.
		"--include-partial-messages",
		"--model", s.Model,
		// The repository's own settings could turn the gate off.
		"--setting-sources", "", "--strict-mcp-config",
		// With no list of allowed tools, only the gate can grant a write.
		"--permission-mode", "dontAsk",
		"--tools", strings.Join(s.Policy.Tools(), ","),
		"--json-schema", s.AnswerSchema(),
	}}
	settings, err := c.settings()
	return c, errors.Join(err,
		c.addFile("--settings", "settings.json", settings),
		c.addFile("--append-system-prompt-file", "guide.md", []byte(s.Guide("calling StructuredOutput", "CLAUDE.md", ".claude/CLAUDE.md"))),
		c.addFile("--mcp-config", "mcp.json", s.Policy.MCPConfig()))
}

func (c *conversation) addFile(flag, name string, content []byte) error {
	if content == nil {
		return nil
	}
	path := filepath.Join(c.Dir, name)
	c.flags = append(c.flags, flag, path)
	return os.WriteFile(path, content, 0o600)
}

// settings is typed throughout, because one wrongly typed value makes Claude
// Code drop the whole file in silence.
func (c *conversation) settings() ([]byte, error) {
	type hook struct {
		Type      string `json:"type"`
		Command   string `json:"command"`
		Timeout   int    `json:"timeout"`
		OnFailure string `json:"onFailure,omitempty"`
	}
	type group struct {
		Hooks []hook `json:"hooks"`
	}
	groups := map[string][]group{}
	for _, event := range hookgate.ClaudeEvents {
		h := hook{Type: "command", Command: harness.ShellLine(c.Gate), Timeout: int(c.Policy.HookTimeout().Seconds())}
		if event == "PreToolUse" {
			h.OnFailure = "block"
		}
		groups[event] = []group{{Hooks: []hook{h}}}
	}
	return json.Marshal(struct {
		DisableAllHooks bool               `json:"disableAllHooks"`
		Hooks           map[string][]group `json:"hooks"`
	}{Hooks: groups})
}

func (c *conversation) argv(budgetUSD float64) []string {
	session := []string{"--session-id", c.session}
	if c.resume {
		session[0] = "--resume"
	}
	argv := slices.Concat(c.Argv, c.flags, session)
	if budgetUSD > 0 {
		argv = append(argv, "--max-budget-usd", strconv.FormatFloat(budgetUSD, 'f', -1, 64))
	}
	return argv
}

func (c *conversation) environ() []string {
	return []string{
		// A background shell would keep the process alive after its result.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_MAX_RETRIES=" + strconv.Itoa(c.Retries()),
	}
}

// spend takes the session's totals, which include its earlier turns.
func (c *conversation) spend(totalUSD float64, tokens verdict.Tokens) {
	if totalUSD > c.costUSD {
		c.Spent(totalUSD-c.costUSD, tokens.Beyond(c.tokens))
		c.costUSD, c.tokens = totalUSD, tokens
	}
}
