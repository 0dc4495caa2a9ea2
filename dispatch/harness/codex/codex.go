// Package codex drives Codex CLI through `codex exec`. It owns that program's
// settings and events and OpenAI's API, and knows nothing of runs.
package codex

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/harness/resume"
	"sentinel/hookgate/dialect"
	"sentinel/internal/environ"
)

// Harness runs the codex found on PATH.
var Harness = harness.Harness{
	Argv:      func([]string) []string { return []string{"codex"} },
	Install:   "npm install -g @openai/codex",
	API:       &api,
	Converses: true,
	Open: resume.Program{
		API:    &api,
		Folder: folder, Keep: []string{"sessions", "*.sqlite*"},
		Withheld:     []string{folder},
		Instructions: []string{"AGENTS.override.md"},
		Noise:        []string{"could not create PATH aliases", "blocked by PreToolUse hook", "failed to record rollout items"},
		Launch:       launch, Read: read,
	}.Open,
}

const folder = ".codex"

//go:embed config.toml
var configTemplate string

func launch(s resume.Start) (resume.Launch, error) {
	args := []string{
		"--json", "--model", s.Model, "--skip-git-repo-check", "--ignore-rules",
		// Sentinel's sandbox confines it, and Codex's own cannot start inside that.
		"--dangerously-bypass-approvals-and-sandbox",
		// Hooks that no person has reviewed are otherwise skipped in silence.
		"--dangerously-bypass-hook-trust", "--enable", "hooks",
	}
	if s.Session != "" {
		args = slices.Concat([]string{"resume"}, args, []string{s.Session})
	}
	env := environ.Parse(s.Env)
	var config strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{"quote": quote}).Parse(configTemplate)).Execute(&config, struct {
		resume.Start
		Address string
		Events  []string
		Search  bool
		Servers []server
	}{s, env[api.BaseURL], dialect.Codex.Events(), slices.Contains(s.Policy.Tools(), "WebSearch"), servers(s.Policy.MCPConfig(), env)})
	return resume.Launch{
		Args:  slices.Concat([]string{"exec"}, args, []string{"-"}),
		Env:   []string{"CODEX_HOME=" + s.Home + "/" + folder},
		Stdin: s.Prompt,
		Files: map[string]string{"config.toml": config.String()},
	}, err
}
