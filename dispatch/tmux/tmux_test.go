package tmux

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sentinel/internal/socket"
)

// setUp returns a server, and a pipe through which a pane can report.
func setUp(t *testing.T) (Server, string) {
	dir := t.TempDir()
	path, err := socket.Path(dir, "tmux")
	if err == nil {
		err = syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := Server{Socket: path}
	t.Cleanup(func() { os.Remove(path) })
	return s, filepath.Join(dir, "pipe")
}

func report(t *testing.T, pipe string) string {
	data, err := os.ReadFile(pipe)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Each of these sessions starts just as the last one's server exits.
func TestBackToBackSessionsAllStart(t *testing.T) {
	s, pipe := setUp(t)
	for i := range 40 {
		name := fmt.Sprint("run-", i)
		if err := s.Start(t.Context(), name, "/bin/sh", "-c", `printf %s "$1" > "$0"`, pipe, name); err != nil {
			t.Fatal(err)
		}
		if got := report(t, pipe); got != name {
			t.Fatalf("got %q, want %q", got, name)
		}
	}
}

func TestSessionIsExactCleanAndUnique(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".tmux.conf"), []byte("set -g destroy-unattached on\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("GH_TOKEN", "decoy")
	s, pipe := setUp(t)
	for _, script := range []string{`env > "$0"`, `echo second > "$0"`} {
		if err := s.Start(t.Context(), "issue-12", "/bin/sh", "-c", script, pipe); err != nil {
			t.Fatal(err)
		}
	}
	if !s.Has(t.Context(), "issue-12") || s.Has(t.Context(), "issue-1") {
		t.Error("Has does not match exactly")
	}
	if env := report(t, pipe); !strings.Contains(env, "TERM=") || strings.Contains(env, "decoy") || strings.Contains(env, "second") {
		t.Errorf("the pane reported:\n%s", env)
	}
}
