// Package gemini drives Gemini CLI headless, and Tabnine CLI, which is built on
// it. It owns their settings and events and Google's API, and knows nothing of runs.
package gemini

import (
	"encoding/json"
	"strings"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/harness/resume"
	"sentinel/dispatch/modelproxy"
	"sentinel/hookgate/dialect"
)

var (
	// Harness runs the gemini found on PATH.
	Harness = flavour{
		agent: dialect.Gemini, program: "gemini", install: "npm install -g @google/gemini-cli",
		api: &api, auth: "gemini-api-key",
		homeVariable: "GEMINI_CLI_HOME", folder: ".gemini", instructions: "GEMINI.md",
	}.harness()

	// Tabnine runs the tabnine found on PATH. Its service's protocol is not
	// published, so its calls cannot pass the proxy.
	Tabnine = flavour{
		agent: dialect.Tabnine, program: "tabnine", install: "Tabnine's documentation has its installer",
		homeVariable: "HOME", folder: ".tabnine/agent", instructions: "TABNINE.md",
	}.harness()
)

// flavour is what differs between the two programs.
type flavour struct {
	agent            dialect.Agent
	program, install string
	api              *modelproxy.API
	auth             string
	// homeVariable names the place that holds folder.
	homeVariable, folder string
	instructions         string
}

func (f flavour) harness() harness.Harness {
	return harness.Harness{
		Argv:    func([]string) []string { return []string{f.program} },
		Install: f.install, API: f.api, Converses: true,
		Open: resume.Program{
			API:    f.api,
			Folder: f.folder, Keep: []string{"tmp", "history", "projects.json"},
			// Hooks run only in a trusted folder, whose own settings outrank these.
			Withheld:     []string{f.agent.Folder(), f.instructions},
			Instructions: []string{f.instructions},
			Noise: []string{
				"color support", "YOLO mode", "Ripgrep is not", "[ImportProcessor]", "Hook execution for", "Hook(s) [", "Error executing tool", "    at ",
			},
			Launch: f.launch, Read: read,
		}.Open,
	}
}

// escapeNote explains the one change that a prompt undergoes. Unescaped, "@name"
// would be replaced by a file's content, past the gate, or fail the run.
const escapeNote = "\nEach at sign in the messages that you get has had a backslash put before it, which is not part of the text.\n"

func (f flavour) launch(s resume.Start) (resume.Launch, error) {
	// Without yolo there is no shell tool; the gate decides in its place.
	args := []string{"--model", s.Model, "--output-format", "stream-json", "--yolo"}
	if s.Session != "" {
		args = append(args, "--resume", s.Session)
	}
	prompt := strings.ReplaceAll(s.Prompt, "@", `\@`)
	// With such a start it would be read as a command, or dropped on resuming.
	if strings.IndexAny(strings.TrimSpace(prompt), "/?<") == 0 {
		prompt = "Task: " + prompt
	}
	settings, err := json.Marshal(f.settings(s))
	return resume.Launch{
		Args: args,
		// It would otherwise start itself twice, for a larger heap.
		Env:   []string{f.homeVariable + "=" + s.Home, "GEMINI_CLI_NO_RELAUNCH=true"},
		Stdin: prompt,
		// The empty .env ends the search for another.
		Files: map[string]string{"settings.json": string(settings), f.instructions: escapeNote + "\n" + s.Guide, ".env": ""},
	}, err
}
