package main_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinel/cmd/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m, "./cmd/sentinel-fleet") }

// site is a daemon's machine with a task queue of its own. Its commands are the
// plain sentinel's, unless they come from fleet.
type site struct {
	*rig.Rig
	t testing.TB
}

func newSite(t testing.TB, s *server, settings ...string) *site {
	r := rig.New(t, fmt.Sprintf(`{"sentinel.fleet": {"address": %q, "task_queue": %q}}`, s.address(), t.Name()))
	for _, more := range settings {
		r.Configure(more)
	}
	// A worker may go unheard for 20 seconds, which a busy machine stays within.
	r.Speed = 6
	return &site{Rig: r, t: t}
}

func fleetCommand(r *rig.Rig, args ...string) *exec.Cmd {
	cmd := r.Command(context.Background(), args...)
	cmd.Path = filepath.Join(rig.Bin, "sentinel-fleet")
	return cmd
}

func (s *site) daemon() *rig.Process {
	return s.Background(fleetCommand(s.Rig, "run", "--speed", strconv.Itoa(s.Speed)))
}

// worker is another machine, with its own home, state folder and clone.
type worker struct {
	*rig.Rig
	name    string
	slots   int
	process *rig.Process
}

func (s *site) worker(name string, slots int) *worker {
	return &worker{Rig: s.Teammate(), name: name, slots: slots}
}

func (w *worker) start() *worker {
	w.process = w.Background(fleetCommand(w.Rig, "worker", "--name", w.name, "--slots", strconv.Itoa(w.slots)))
	return w
}

func (w *worker) await(words string) {
	w.Until(w.name+" says "+words, func() bool { return strings.Contains(w.process.Output(), words) })
}

func (w *worker) agents() int { return len(w.Tmux("list-sessions", "-F", "#{session_id}")) }

// placed returns the worker that status names for an issue, once it names one.
func (s *site) placed(issue int) (name string) {
	s.Until(fmt.Sprintf("issue %d is on a worker", issue), func() bool {
		name = gjson.Get(s.Sentinel("status", "--json"), fmt.Sprintf("signals.#(issue==%d).attempts.0.worker", issue)).Str
		return name != ""
	})
	return name
}

func (s *site) awaitProblem(words string) {
	s.Until("status says "+words, func() bool { return strings.Contains(fmt.Sprint(s.Status().Problems), words) })
}

func (s *site) awaitLog(issue int, words string) {
	s.Until("the log says "+words, func() bool {
		log, _ := s.Try("logs", strconv.Itoa(issue))
		return strings.Contains(log, words)
	})
}

// say allows for a machine so busy that the answer comes late.
func (s *site) say(issue int, text string) {
	if out, err := s.Try("say", strconv.Itoa(issue), text); err != nil {
		s.contains(out, "the agent will still get the message")
	}
}

// workflow returns that of the latest run of an issue, given by its number, or of a "task".
func (s *site) workflow(of string) string {
	var files []string
	s.Until("a run has a workflow", func() bool {
		files = must(filepath.Glob(filepath.Join(s.State, "runs", of+"-*", "workflow")))
		return len(files) > 0
	})
	return string(must(os.ReadFile(files[len(files)-1])))
}

func (s *site) contains(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q is missing from:\n%.4000s", part, text)
		}
	}
}
