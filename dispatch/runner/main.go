// Package runner is the process in a run's tmux pane. It makes the workspace
// and the sandbox, drives the agent, keeps the deadline and the watchdog,
// verifies the work and leaves a verdict. It needs the daemon only to begin,
// and knows nothing of GitHub or the ledger.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"sentinel/dispatch/runner/console"
	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
)

const (
	// handoffWait is how long a runner waits for a daemon that died launching it.
	// It then leaves no trace, and the next daemon launches another.
	handoffWait = 15 * time.Second
	// markCheck is how often the cancel mark is looked for, in case the socket
	// has been cleaned out of /tmp.
	markCheck = 2 * time.Second
)

var (
	errCancelled = errors.New("cancelled")
	errSignalled = errors.New("the runner was told to stop, or its tmux pane was closed")
)

// Main carries out the run whose spec is in specFile, and returns the exit status.
func Main(specFile string) int {
	if err := serve(record.Dir(filepath.Dir(specFile))); err != nil {
		fmt.Fprintln(os.Stderr, "sentinel runner:", err)
		return 1
	}
	return 0
}

func serve(dir record.Dir) error {
	lock, err := dir.Hold()
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, ended := dir.Verdict(); ended || dir.Started() {
		return errors.New("this run has had its runner")
	}
	spec, err := readSpec(dir)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(dir.Log(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	_ = debug.SetCrashOutput(log, debug.CrashOptions{})

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	r := newRun(spec, dir)
	r.lock = lock
	handoffs := make(chan control.Handoff, 1)
	server, err := spec.Socket.Listen(control.Handlers{
		Follow: func(h control.Handoff) {
			select {
			case handoffs <- h:
			default:
			}
		},
		Cancel: func() { stop(errCancelled) },
		Say:    r.steer,
	})
	if err != nil {
		fmt.Fprintln(log, err)
		return err
	}
	defer server.Close()
	go watchForEnd(ctx, dir, log, stop)

	var handoff control.Handoff
	select {
	case handoff = <-handoffs:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(handoffWait):
		return errors.New("no daemon came to start this run")
	}
	if dir.Cancelled() {
		return errCancelled
	}
	if err := dir.Start(); err != nil {
		return err
	}
	r.receive(handoff)
	adopt(r.allowed)
	r.console = console.New(console.Pane(r.steer), log, r.secrets)
	r.notices.changed = server.Changed

	v := r.carryOut(ctx)
	if orphaned(dir, log) {
		return errors.New("the run's folder is gone")
	}
	if dir.Finish(v) == nil {
		return nil
	}
	// The likely cause is a full disk, and the workspace the likely reason.
	_ = dir.Tidy()
	return r.store(ctx, func() error { return dir.Finish(v) })
}

func watchForEnd(ctx context.Context, dir record.Dir, log *os.File, stop context.CancelCauseFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	for tick := time.Tick(markCheck); ctx.Err() == nil; {
		select {
		case <-signals:
			stop(errSignalled)
		case <-tick:
			if dir.Cancelled() || orphaned(dir, log) {
				stop(errCancelled)
			}
		}
	}
}

// orphaned reports whether the run's folder has been lost with the state folder.
// A new ledger gives the same name to another run.
func orphaned(dir record.Dir, log *os.File) bool {
	now, err := os.Stat(dir.Log())
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	ours, err := log.Stat()
	return err == nil && !os.SameFile(ours, now)
}

// adopt replaces the pane's bare environment, so that the runner finds the
// programs that the daemon would, and reaches the network as it would.
func adopt(env []string) {
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
}
