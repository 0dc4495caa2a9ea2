package control

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if path := os.Getenv("LISTEN_ON"); path != "" {
		asked := func(string) error { fmt.Println("asked"); return errors.New("the message is empty") }
		if _, err := Socket(path).Listen(Handlers{Follow: func(Handoff) {}, Say: asked}); err == nil {
			fmt.Println("listening")
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
		return
	}
	os.Exit(m.Run())
}

func TestOnlyAFrozenRunnerIsKilled(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	socket, err := SocketFor(t.TempDir(), "run")
	must(err)
	defer os.Remove(string(socket))
	runner := exec.CommandContext(t.Context(), os.Args[0])
	runner.Env = []string{"LISTEN_ON=" + string(socket)}
	_, err = runner.StdinPipe()
	must(err)
	stdout, err := runner.StdoutPipe()
	must(err)
	must(runner.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()

	if socket.frozen(t.Context(), time.Minute) || !lines.Scan() {
		t.Fatal("a runner that answers counts as frozen")
	}
	must(runner.Process.Signal(syscall.SIGSTOP))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	must(socket.follow(ctx, Handoff{}, func() {}, 10*time.Millisecond))
	if err := runner.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("the frozen runner ended with %v", err)
	}
}
