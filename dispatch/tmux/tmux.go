// Package tmux starts programs in panes of a private tmux server. It knows
// nothing of runs, and is never asked whether a program has finished.
package tmux

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
)

// Server is the tmux server on one socket. It starts with its first session and
// exits with its last, so that nothing is left behind by a killed daemon.
type Server struct {
	Socket string
}

// options stand in for a config file; the user's own is never read.
var options = []string{
	"set-option", "-g", "history-limit", "10000", ";",
	"set-option", "-g", "automatic-rename", "off", ";",
	"set-option", "-g", "status-left-length", "60", ";",
	"set-option", "-g", "status-right", "Ctrl-b d detaches", ";",
	"set-option", "-g", "update-environment", "", ";",
}

// startTries bounds the retries of a client that reached a server just as it
// was exiting.
const startTries = 8

// Start runs program in a new session, unless one of that name exists. The name
// must keep to letters, digits, "-" and "_", and no argument may end in ";".
func (s Server) Start(ctx context.Context, name, program string, args ...string) error {
	// With more than one word, tmux runs the command without a shell.
	start := slices.Concat(options, []string{"new-session", "-d", "-s", name, "-x", "160", "-y", "50", program}, args)
	var err error
	for range startTries {
		if err = s.run(ctx, start...); err == nil || s.Has(ctx, name) {
			return nil
		}
	}
	return err
}

// Has reports whether the session exists.
func (s Server) Has(ctx context.Context, name string) bool {
	return s.run(ctx, "has-session", "-t", "="+name) == nil
}

// Attach returns the command that shows a session on the caller's terminal. It
// works from inside the user's own tmux too.
func (s Server) Attach(name string) *exec.Cmd {
	cmd := exec.Command("tmux", "-S", s.Socket, "-f", "/dev/null", "attach-session", "-t", "="+name)
	cmd.Env = append(cmd.Environ(), "TMUX=")
	return cmd
}

func (s Server) run(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-S", s.Socket, "-f", "/dev/null"}, args...)...)
	// Any client may be the one that starts the server, whose environment and
	// folder every later pane inherits.
	cmd.Env, cmd.Dir = []string{"LANG=C.UTF-8", "SHELL=/bin/sh"}, "/"
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("tmux: %w: %s", err, bytes.TrimSpace(output))
	}
	return nil
}
