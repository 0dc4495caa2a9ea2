package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sentinel/orchestrator/statedir"
)

const (
	// maxLogBytes is the size past which a detached daemon starts a new log.
	maxLogBytes = 16 << 20
	// firstContact bounds the wait for a new daemon to hear from GitHub.
	firstContact = time.Minute
)

// detach starts a daemon in its own session, and returns once it answers. A
// first one ends if GitHub turns it away, so that is waited for too.
func (a *app) detach(ctx context.Context, dir statedir.Dir, o runOptions) error {
	self, err := os.Executable()
	if err := errors.Join(err, dir.Make(), dir.Free()); err != nil {
		return err
	}
	if info, err := os.Stat(dir.Log()); err == nil && info.Size() > maxLogBytes {
		if err := os.Rename(dir.Log(), dir.Log()+".old"); err != nil {
			return err
		}
	}
	log, err := os.OpenFile(dir.Log(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	start, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	child := exec.Command(self, "run", "--speed", strconv.Itoa(o.speed), "--once="+strconv.FormatBool(o.once), "--log-format", o.logFormat)
	child.Stdout, child.Stderr, child.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	for deadline := time.Now().Add(firstContact); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-exited:
			if err == nil {
				return nil
			}
			said, _ := io.ReadAll(io.NewSectionReader(log, start, maxLogBytes))
			return fmt.Errorf("the daemon did not start:\n%s", strings.TrimSpace(strings.ReplaceAll("\n"+string(said), "\n"+a.Name+": ", "\n")))
		case <-time.After(10 * time.Millisecond):
		}
		p, err := pulse(ctx, dir)
		if err != nil || p.Daemon == nil || p.Daemon.PID != child.Process.Pid {
			continue
		}
		if len(p.Global.Repos)+len(p.Global.Outages) > 0 || time.Now().After(deadline) {
			for _, outage := range p.Global.Outages {
				a.warn("polls are failing: " + outage.Reason)
			}
			a.say("sentinel is running (pid %d), and logs to %s", p.Daemon.PID, dir.Log())
			return nil
		}
	}
}
