package service

import (
	"os/exec"
	"strings"
	"testing"

	"sentinel/internal/testenv"
)

func TestSystemdAcceptsTheUnit(t *testing.T) {
	s := installed(t, Systemd)
	cmd := exec.Command(testenv.Tool(t, "systemd-analyze"), "verify", "--user", "--man=no", s.File)
	cmd.Env = []string{"HOME=" + s.Root, "XDG_RUNTIME_DIR=" + t.TempDir(), "SYSTEMD_LOG_LEVEL=debug"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	// At this level systemd prints the unit as it understood it, and a line that it ignored with its number.
	for _, want := range []string{
		"KillMode: process", "WorkingDirectory: " + s.Root + "\n", "EnvironmentFile: -" + s.Secrets + "\n",
		`Environment: GH_REPO=o/"r\` + "\n", "ExecReload:",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("systemd did not read %q", want)
		}
	}
	if t.Failed() || strings.Contains(string(out), s.File+":") {
		t.Errorf("%s", out)
	}
}
