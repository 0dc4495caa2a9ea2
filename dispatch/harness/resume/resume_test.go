package resume

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sentinel/dispatch/harness"
)

// The real programs are driven in package dispatch.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnswerIn(t *testing.T) {
	const answer = `{"summary":"Use {a}, not {\"b\":1}."}`
	for said, want := range map[string]string{
		answer: answer,
		"Like {this}:\r\n```json\r\n" + answer + "\r\n```\r\n": answer,
		`{"summary":"a draft"} ` + answer:                      answer,
		answer + " was only an example.":                       "",
		strings.Repeat("{", maxSaid):                           "",
	} {
		if got := answerIn(said).Raw; got != want {
			t.Errorf("%.80q: got %q", said, got)
		}
	}
}

func TestEveryFailureOfTheGateIsARefusal(t *testing.T) {
	for gate, failures := range map[string]int{"exit 1": 1, "exit 2": 1, "kill -9 $$": 1, "exec /missing": 1, "echo no >&2; exit 2": 0} {
		c := &conversation{Setup: harness.Setup{Dir: t.TempDir(), Home: t.TempDir(), Gate: []string{"/bin/sh", "-c", gate}}}
		must(t, c.writeHook())
		var reason strings.Builder
		hook := exec.Command("/bin/sh", "-c", c.hook)
		hook.Stderr = &reason
		_ = hook.Run()
		if hook.ProcessState.ExitCode() != 2 || reason.Len() == 0 || len(c.gateFailures()) != failures {
			t.Errorf("%s: %s, reason %q, failures %q", gate, hook.ProcessState, reason.String(), c.gateFailures())
		}
	}
}

func TestWhatTheAgentLeavesInItsHomeLeadsNowhere(t *testing.T) {
	c := &conversation{Setup: harness.Setup{Home: t.TempDir()}, program: Program{Folder: "own"}}
	outside := t.TempDir()
	precious, failures := filepath.Join(outside, "settings"), filepath.Join(c.Home, failuresFile)
	must(t, os.WriteFile(precious, []byte("precious"), 0o600))
	must(t, os.Symlink(outside, filepath.Join(c.Home, "own")))
	must(t, os.Symlink(precious, failures))
	if got := c.gateFailures(); got != nil {
		t.Errorf("read %q through a link", got)
	}
	err := c.furnish(map[string]string{"settings": "new"})
	if content, _ := os.ReadFile(precious); err == nil || string(content) != "precious" {
		t.Errorf("%v, and the file outside holds %q", err, content)
	}
	must(t, syscall.Mkfifo(failures, 0o600))
	if got := c.gateFailures(); got != nil {
		t.Errorf("read %q from a pipe", got)
	}
}
