package rig

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sentinel/internal/environ"
	"sentinel/internal/socket"
	"sentinel/internal/testenv"
)

// Environ returns Env with the state folder's variable.
func (r *Rig) Environ() []string {
	return slices.Concat([]string{"SENTINEL_STATE_DIR=" + r.State}, r.Env)
}

// Getenv returns a variable as sentinel sees it.
func (r *Rig) Getenv(name string) string { return environ.Parse(r.Environ())[name] }

// Command returns a sentinel command, to be run in the checkout.
func (r *Rig) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(Bin, "sentinel"), args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Checkout.Dir, r.Environ(), 10*time.Second
	return cmd
}

// Try runs a sentinel command, and returns both of its streams and its error.
func (r *Rig) Try(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := r.Command(ctx, args...).CombinedOutput()
	return string(out), err
}

// Sentinel runs a command that must succeed, and returns both of its streams.
func (r *Rig) Sentinel(args ...string) string {
	r.t.Helper()
	out, err := r.Try(args...)
	if err != nil {
		r.t.Fatalf("sentinel %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Once is `sentinel run --once`, which must succeed.
func (r *Rig) Once() string {
	r.t.Helper()
	return r.Sentinel("run", "--once", "--speed", strconv.Itoa(r.Speed))
}

// Start starts `sentinel run` with any further flags, and does not wait for it.
func (r *Rig) Start(flags ...string) *Process {
	r.t.Helper()
	return r.Background(r.Command(context.Background(), append([]string{"run", "--speed", strconv.Itoa(r.Speed)}, flags...)...))
}

// Background starts a command, which ends with the test at the latest.
func (r *Rig) Background(cmd *exec.Cmd) *Process {
	r.t.Helper()
	p := &Process{exited: make(chan struct{}), rig: r}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	r.check(cmd.Start())
	p.Process = cmd.Process
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	r.daemons = append(r.daemons, p)
	return p
}

// Process is a command in the background.
type Process struct {
	*os.Process
	rig    *Rig
	output output
	exited chan struct{}
	err    error
}

// Output returns what both of its streams have said so far.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.text.String()
}

// Exited reports whether it has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns how it ended.
func (p *Process) Wait() error {
	p.rig.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.rig.t.Fatalf("process %d does not end", p.Pid)
	}
	return p.err
}

// Kill is kill -9, and returns once the process is gone.
func (p *Process) Kill() {
	_ = p.Process.Kill() // it may have ended already
	<-p.exited
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

// Tmux runs a command on this rig's own tmux server, and returns the words that
// it prints: none, if the server is not up.
func (r *Rig) Tmux(args ...string) []string {
	r.t.Helper()
	path, err := socket.Path(r.State, "tmux")
	r.check(err)
	cmd := exec.Command(testenv.Tool(r.t, "tmux"), append([]string{"-S", path, "-f", "/dev/null"}, args...)...)
	cmd.Env = r.Env
	out, _ := cmd.Output()
	return strings.Fields(string(out))
}

// shutDown ends the daemons and their agents, and tells a failed test's story.
func (r *Rig) shutDown() {
	for _, p := range r.daemons {
		p.Kill()
	}
	if _, err := os.Stat(r.State); err != nil {
		return
	}
	if r.t.Failed() {
		for _, p := range r.daemons[max(0, len(r.daemons)-3):] {
			said := p.Output()
			r.t.Logf("process %d said:\n%s", p.Pid, said[max(0, len(said)-8000):])
		}
		status, _ := r.Try("status")
		r.t.Logf("sentinel status:\n%s", status)
	}
	_, _ = r.Try("stop", "--now") // for a detached daemon; it fails on a ledger that the test damaged
	r.Tmux("kill-server")
	locks, _ := filepath.Glob(filepath.Join(r.State, "runs", "*", "lock"))
	for _, lock := range locks {
		r.Until("the runner has ended: "+lock, func() bool { return unlocked(lock) })
	}
}
