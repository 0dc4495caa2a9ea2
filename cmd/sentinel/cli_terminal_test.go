package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

// terminal is a command on a terminal of its own.
type terminal struct {
	keys  *os.File
	ended chan struct{}

	mu   sync.Mutex
	seen strings.Builder
}

func onTerminal(t *testing.T, r *rig.Rig, env string, args ...string) *terminal {
	t.Helper()
	cmd := r.Command(t.Context(), args...)
	cmd.Env = append(cmd.Env, "TERM=xterm", env)
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	must(t, err)
	term := &terminal{keys: keys, ended: make(chan struct{})}
	go func() {
		defer close(term.ended)
		_, _ = io.Copy(term, keys) // it ends in an error once the command has gone
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		<-term.ended
		keys.Close()
	})
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.seen.Write(p)
}

func (term *terminal) shows(text string) bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return strings.Contains(term.seen.String(), text)
}

func (term *terminal) all() string {
	<-term.ended
	return strings.ReplaceAll(term.seen.String(), "\r\n", "\n")
}

func TestATerminalGetsColourProgressAndNoStrayControls(t *testing.T) {
	r := setUp(t)
	r.Agent(`printf 'a\033]0;title\007b\n'; hold go; fix`)
	r.GitHub.AddIssue(githubtest.Issue{Title: "Bell\a \x1b[2J \u009b31m \u202e and a title that goes on for far too long to fit", Labels: []string{rig.Fix}})
	once, watch := onTerminal(t, r, "", "run", "--once", "--speed", "200"), onTerminal(t, r, "", "status", "--watch")
	r.Until("progress shows", func() bool { return once.shows("1 running (") && watch.shows("1 running") })
	r.Release("go")
	contains(t, "run --once", once.all(), "\x1b[32msucceeded")
	r.Until("the watch has moved on", func() bool { return watch.shows("succeeded") })
	_, err := watch.keys.WriteString("\x03")
	must(t, err)
	contains(t, "the watch, which must give the screen back,", watch.all(), "\x1b[?1049l")

	colours := regexp.MustCompile("\x1b\\[\\d+m")
	for _, args := range [][]string{{"status"}, {"show", "1"}, {"events"}, {"stats"}, {"logs", "1"}, {"status", "--json"}, {"show", "1", "--json"}, {"events", "--json"}} {
		plain := onTerminal(t, r, "NO_COLOR=1", args...).all()
		lacks(t, strings.Join(args, " "), plain, "\x1b", "\a", "\u009b", "\u202e")
	}
	status := onTerminal(t, r, "", "status").all()
	contains(t, "status", status, "\x1b[32msucceeded", "…", "proven, draft #2")
	for line := range strings.Lines(colours.ReplaceAllString(status, "")) {
		if len([]rune(line)) > 81 {
			t.Errorf("%q is wider than the terminal", line)
		}
	}
}

func TestDoctorAsksBeforeItCreatesLabels(t *testing.T) {
	r := setUp(t, `{"sentinel.sources.github_labels.labels": ["agent-todo: docs"]}`)
	doctor := onTerminal(t, r, "NO_COLOR=1", "doctor")
	r.Until("it asks", func() bool { return doctor.shows("[y/N]") })
	lacks(t, "the labels", strings.Join(r.GitHub.Labels(), ","), "docs")
	_, err := doctor.keys.WriteString("y\n")
	must(t, err)
	contains(t, "doctor", doctor.all(), `created "agent-todo: docs"`)
	contains(t, "the labels", strings.Join(r.GitHub.Labels(), ","), "docs")
}
