// Package dispatch carries out runs of agents. Each run is a runner process in
// a tmux pane, which outlives the daemon, and a folder that any later daemon can
// read. It knows nothing of GitHub or the ledger, and does not decide what runs
// or how many at once.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"sentinel/dispatch/runner"
	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/tmux"
	"sentinel/internal/redact"
	"sentinel/internal/socket"
)

// Job is the work of one run.
type Job = runner.Job

// Options configure a Pool.
type Options struct {
	StateDir string
	// Executable is the program whose "runner" command calls runner.Main.
	Executable string
	// Speed divides a job's times. Zero means 1.
	Speed int
	// Environ is the daemon's environment, and Secrets are values to mask. Both
	// reach runners in memory only.
	Environ []string
	Secrets []string
}

// Pool starts, adopts and ends the runs of one state folder. It is safe for
// concurrent use, also by several processes.
type Pool struct {
	stateDir string
	speed    int
	handoff  control.Handoff
	secrets  *redact.Redactor
	tmux     tmux.Server
	programs *programs
	// preparing holds, by id, the context.CancelFunc of each run being prepared.
	preparing *sync.Map
}

// NewPool starts nothing, so commands that only look at runs may use it too.
func NewPool(o Options) (*Pool, error) {
	stateDir, err := filepath.Abs(o.StateDir)
	if err != nil {
		return nil, err
	}
	tmuxSocket, err := socket.Path(stateDir, "tmux")
	if err != nil {
		return nil, err
	}
	return &Pool{
		stateDir:  stateDir,
		speed:     max(o.Speed, 1),
		handoff:   control.Handoff{Environ: o.Environ, Secrets: o.Secrets},
		secrets:   redact.New(o.Secrets...),
		tmux:      tmux.Server{Socket: tmuxSocket},
		programs:  openPrograms(o.Executable, filepath.Join(stateDir, "bin")),
		preparing: &sync.Map{},
	}, nil
}

// AtSpeed returns the same pool, for runs that are launched at another speed.
func (p *Pool) AtSpeed(speed int) *Pool {
	same := *p
	same.speed = max(speed, 1)
	return &same
}

// Close leaves live runs alone. The tmux server ends by itself with the last of them.
func (p *Pool) Close() error { return p.programs.close() }

// Cancel ends a run, whether it is live or still to be launched; Run then
// returns Cancelled. A run that has already ended keeps its verdict.
func (p *Pool) Cancel(id string) error {
	dir, runnerSocket, err := p.Open(id)
	if err != nil {
		return err
	}
	// A runner listens before it looks for the mark, so it gets one or the other.
	marked := dir.Cancel()
	if stop, ok := p.preparing.Load(id); ok {
		stop.(context.CancelFunc)()
	}
	if err := runnerSocket.Cancel(); !errors.Is(err, control.ErrAbsent) {
		return err
	}
	return marked
}

// Say sends a message to a live run's agent, as a line typed in its pane does.
func (p *Pool) Say(id, text string) error {
	runnerSocket, err := control.SocketFor(p.stateDir, id)
	if err == nil {
		err = runnerSocket.Say(text)
	}
	if err != nil {
		return fmt.Errorf("run %s: %w", id, err)
	}
	return nil
}

// AttachCommand returns the command that shows a live run's pane. The caller
// gives it a terminal.
func (p *Pool) AttachCommand(id string) (*exec.Cmd, error) {
	if !p.tmux.Has(context.Background(), session(id)) {
		return nil, fmt.Errorf("run %s is not live; sentinel logs shows what it did", id)
	}
	return p.tmux.Attach(session(id)), nil
}

// Bundle returns the path of the git bundle that holds a verdict's Commit.
func (p *Pool) Bundle(id string) string { return p.Record(id).Bundle() }

// LogPath returns the path of a run's transcript, which is masked and safe to print.
func (p *Pool) LogPath(id string) string { return p.Record(id).Log() }

// Release drops an ended run's workspace and scratch, and keeps its log,
// verdict and bundle. What it cannot remove is left to Sweep.
func (p *Pool) Release(id string) {
	if _, ended := p.Record(id).Verdict(); ended {
		_ = p.Record(id).Tidy()
	}
}

// Record returns a run's folder, which also has its cost so far.
func (p *Pool) Record(id string) record.Dir { return record.Dir(filepath.Join(p.stateDir, "runs", id)) }

// Open makes sure that a run has a folder, and returns it with the run's socket.
func (p *Pool) Open(id string) (record.Dir, control.Socket, error) {
	if !filepath.IsLocal(id) || id != filepath.Base(id) || id == "." {
		return "", "", fmt.Errorf("run id %q cannot name a folder", id)
	}
	if err := os.MkdirAll(string(p.Record(id)), 0o700); err != nil {
		return "", "", err
	}
	runnerSocket, err := control.SocketFor(p.stateDir, id)
	return p.Record(id), runnerSocket, err
}

// session spells out the characters that tmux would change or expand, so that
// two ids never share a name.
func session(id string) string {
	var name strings.Builder
	for _, c := range []byte(id) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "_%02x", c)
		}
	}
	return name.String()
}
