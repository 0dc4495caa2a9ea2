package process

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// escape starts a process that leaves its parent, session and environment, ignores
// polite signals, and prints its id.
const escape = `(env -i setsid nohup sh -c 'trap "" TERM HUP; echo $$; exec sleep 600' &)`

func start(t *testing.T, cmd *exec.Cmd) (escaped int, rest io.Reader) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	cmd.Stdout = w
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	out := bufio.NewReader(r)
	line, _ := out.ReadString('\n')
	if escaped, err = strconv.Atoi(strings.TrimSpace(line)); err != nil {
		t.Fatal(err)
	}
	return escaped, out
}

func TestNothingOutlivesACommand(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		cancel bool
		code   int
	}{
		"exit":            {escape + "; read line; exit 3", false, 3},
		"cancel":          {escape + "; sleep 600", true, 143},
		"cancel, handled": {`trap "exit 9" TERM; ` + escape + "; while :; do sleep 0.01; done", true, 9},
		"cancel, ignored": {`trap "" TERM; ` + escape + "; while :; do sleep 600 & sleep 0.1; done", true, 137},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cmd := Command(ctx, "sh", "-c", c.script)
			stdin, _ := cmd.StdinPipe()
			escaped, _ := start(t, cmd)
			if c.cancel {
				cancel()
			}
			stdin.Close()
			_ = cmd.Wait()
			if got := cmd.ProcessState.ExitCode(); got != c.code {
				t.Errorf("exit code %d; want %d", got, c.code)
			}
			if syscall.Kill(escaped, 0) == nil {
				t.Error("the detached process is alive")
			}
		})
	}
}

func TestNothingOutlivesAKilledCaller(t *testing.T) {
	if os.Getenv("BE_THE_CALLER") != "" {
		cmd := Command(t.Context(), "sh", "-c", escape+"; sleep 600")
		cmd.Stdout = os.Stdout
		t.Fatal(cmd.Run())
	}
	caller := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = append(os.Environ(), "BE_THE_CALLER=1")
	_, out := start(t, caller)
	_ = caller.Process.Kill()
	_ = caller.Wait()
	// The pipe ends only when every process that holds it has.
	if _, err := io.Copy(io.Discard, out); err != nil {
		t.Fatal(err)
	}
}

func TestCommandsAreFoundInTheirOwnPath(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("/bin/echo", filepath.Join(dir, "say")); err != nil {
		t.Fatal(err)
	}
	cmd := Command(t.Context(), "say", "found")
	cmd.Env = []string{"PATH=" + dir}
	if out, err := cmd.Output(); string(out) != "found\n" {
		t.Errorf("got %q, %v", out, err)
	}
	cmd = Command(t.Context(), "no-such-program")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != ExitNotRun || !strings.Contains(string(out), "no-such-program") {
		t.Errorf("got %q, %v", out, cmd.ProcessState)
	}
	if Command(t.Context()).Run() == nil {
		t.Error("an empty command ran")
	}
}
