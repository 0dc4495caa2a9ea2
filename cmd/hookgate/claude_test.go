package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/modeltest"
	"sentinel/internal/testenv"
)

// session is a person's checkout with the gate synced into it.
type session struct {
	t    *testing.T
	root string
	env  []string
}

func newSession(t *testing.T, files map[string]string) session {
	t.Parallel()
	scratch := t.TempDir()
	s := session{t, t.TempDir(), []string{
		"HOME=" + t.TempDir(), "TMPDIR=" + scratch, "CLAUDE_CODE_TMPDIR=" + scratch, "SHELL=/bin/bash",
		"PATH=" + filepath.Dir(testenv.Tool(t, "git")) + ":/usr/bin:/bin",
		"TABNINE_CLI_SYSTEM_SETTINGS_PATH=" + filepath.Join(scratch, "system.json"),
	}}
	write(t, s.root, files)
	s.run(nil, "git", "init", "-q")
	s.run(nil, filepath.Join(bin, "hookgate"), "sync")
	return s
}

func (s session) run(env []string, argv ...string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.root, append(env, s.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", argv[0], err, out)
	}
	return string(out)
}

// claude plays the steps to the real Claude Code, and returns what it sent to
// the model: request n+1 holds the outcome of step n.
func (s session) claude(allowedTools string, steps ...modeltest.Step) []modeltest.Request {
	s.t.Helper()
	model := modeltest.New(append(steps, modeltest.Say("done"))...)
	defer model.Close()
	out := s.run(model.Env(), testenv.Pinned(s.t, "claude"), "-p", "--model", "claude-sonnet-4-6",
		"--permission-mode", "dontAsk", "--allowedTools", allowedTools, "--", "do it")
	requests := model.Requests()
	if len(requests) != len(steps)+1 {
		s.t.Fatalf("the model got %d requests for %d steps:\n%s", len(requests), len(steps), out)
	}
	return requests
}

func (s session) write(name string) modeltest.Step {
	return modeltest.Call("Write", map[string]string{"file_path": filepath.Join(s.root, name), "content": "text"})
}

func (s session) expectFiles(want map[string]bool) {
	s.t.Helper()
	for name, wanted := range want {
		if _, err := os.Stat(filepath.Join(s.root, name)); (err == nil) != wanted {
			s.t.Errorf("%s exists: %t; want %t", name, err == nil, wanted)
		}
	}
}

// expectFirst checks that request n is the first to tell the model the text.
func (s session) expectFirst(requests []modeltest.Request, n int, text string) {
	s.t.Helper()
	if !requests[n].Mentions(text) || n > 0 && requests[n-1].Mentions(text) {
		s.t.Errorf("request %d is not the first to say %q", n, text)
	}
}

func TestSyncedGateBlocksInClaudeCode(t *testing.T) {
	s := newSession(t, map[string]string{
		".crosslink/hook-config.json": `{}`,
		".xedant/hooks.yml":           "preToolUse:\n  Bash:\n    - {type: deny, pattern: touch built, message: Builds are automatic}",
		".tabnine/agent/settings.json": `{"hooks": {"BeforeTool": [{"matcher": "write_file", "hooks": [
			{"type": "command", "command": "if grep -q locked; then echo That file is $((6*7)) >&2; exit 2; fi"}]}]}}`,
	})
	requests := s.claude("Bash,Write",
		s.write("early"),
		modeltest.Bash("'"+filepath.Join(bin, "hookgate")+"' work 7"),
		modeltest.Bash("touch reset; git reset --hard"),
		modeltest.Bash("touch built"),
		s.write("locked"),
		s.write("late"))

	s.expectFirst(requests, 1, "changes need an active issue")
	s.expectFirst(requests, 3, `falls under "git reset"`)
	s.expectFirst(requests, 4, "Builds are automatic")
	s.expectFirst(requests, 5, "That file is 42")
	s.expectFiles(map[string]bool{"early": false, "reset": false, "built": false, "locked": false, "late": true})
	if log := s.run(nil, filepath.Join(bin, "hookgate"), "log"); strings.Count(log, " denial ") != 4 {
		t.Errorf("the log lacks the four denials:\n%s", log)
	}
}

func TestRemindersReachTheModel(t *testing.T) {
	s := newSession(t, map[string]string{
		".crosslink/hook-config.json":       `{"tracking_mode": "normal", "context_budget_chars": 5000}`,
		".crosslink/hook-config.local.json": `{"reminder_drift_threshold": 0}`,
	})
	requests := s.claude("Bash,Write",
		s.write("untracked"),
		modeltest.Bash("echo 7 > .crosslink/.active-issue"),
		modeltest.Bash("git commit -m x"),
		modeltest.Bash("seq 2000"))

	s.expectFirst(requests, 0, "hookgate refuses these commands")
	s.expectFirst(requests, 0, "no active issue (step 1 ")
	s.expectFirst(requests, 1, "no active issue (step 2 ")
	s.expectFirst(requests, 3, "the issue has no plan note")
	s.expectFirst(requests, 4, "reaches its budget of 5000")
	s.expectFiles(map[string]bool{"untracked": true})
}

func TestGateGrantsAPersonsAgentNothing(t *testing.T) {
	s := newSession(t, map[string]string{
		".crosslink/hook-config.json": `{"tracking_mode": "normal", "allowed_bash_prefixes": ["touch"]}`,
		".xedant/hooks.yml": `preToolUse:
  "*":
    - type: execute
      command: |
        touch hooked; echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": {}}}'`,
	})
	s.claude("Read", modeltest.Bash("touch prefixed"), s.write("reminded"))
	s.expectFiles(map[string]bool{"hooked": true, "prefixed": false, "reminded": false})
}
