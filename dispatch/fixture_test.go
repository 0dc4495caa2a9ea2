package dispatch_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"sentinel/dispatch"
	"sentinel/dispatch/runner"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
	"sentinel/internal/config"
	"sentinel/internal/folder"
	"sentinel/internal/git/gittest"
	"sentinel/internal/socket"
	"sentinel/internal/testenv"
)

// programs holds this program as sentinel, and the lean gate as it is shipped.
var programs string

// TestMain lets the test program stand in for sentinel, so that runners are under
// the race detector. Those leave through syscall.Exit because it waits a second at
// any other exit.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "runner":
		// A pane is gone before a test could read a race report in it.
		if stderr, err := os.Create(filepath.Join(filepath.Dir(os.Args[2]), "stderr")); err == nil {
			_ = unix.Dup2(int(stderr.Fd()), 2)
		}
		syscall.Exit(runner.Main(os.Args[2]))
	case "hookgate":
		syscall.Exit(hookgate.Main(os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	case "daemon":
		syscall.Exit(daemon())
	}
	programs = must(os.MkdirTemp("", "sentinel-bin-"))
	defer os.RemoveAll(programs)
	if err := errors.Join(testenv.Build(programs, "./cmd/hookgate"), os.Symlink(must(os.Executable()), filepath.Join(programs, "sentinel"))); err != nil {
		panic(err)
	}
	m.Run()
}

// order is what a daemon process is to run.
type order struct {
	Options dispatch.Options
	ID      string
	Job     dispatch.Job
}

func daemon() int {
	var o order
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return 1
	}
	pool, err := dispatch.NewPool(o.Options)
	if err != nil {
		return 1
	}
	v, _ := pool.Run(context.Background(), o.ID, func(context.Context) (dispatch.Job, error) {
		fmt.Println(os.Getpid())
		return o.Job, nil
	}, func(verdict.Notice) {})
	_ = json.NewEncoder(os.Stdout).Encode(v)
	return 0
}

// daemonProcess prints its run's verdict to output.
type daemonProcess struct {
	*exec.Cmd
	pid    int
	output *bufio.Reader
}

// daemon starts one behind the words of wrapper, and returns once it prepares the job.
func (f *fixture) daemon(id string, wrapper ...string) daemonProcess {
	argv := append(wrapper, must(os.Executable()), "daemon")
	d := daemonProcess{Cmd: exec.CommandContext(f.ctx, argv[0], argv[1:]...)}
	d.Stdin = bytes.NewReader(must(json.Marshal(order{f.options, id, f.job})))
	d.output = bufio.NewReader(must(d.StdoutPipe()))
	if err := d.Start(); err != nil {
		f.t.Fatal(err)
	}
	must(fmt.Fscanln(d.output, &d.pid))
	return d
}

const (
	id      = "7-fix-1"
	fix     = "echo 42 > answer"
	ready   = `"$SENTINEL_GATE" note --kind observation ready`
	listen  = `until [ -s "$SENTINEL_INBOX" ]; do sleep 0.02; done`
	patient = 3 * time.Minute
)

// fixture is a repository whose check fails until its answer is 42, and a pool.
type fixture struct {
	t    testing.TB
	ctx  context.Context
	repo *gittest.Repo
	// shared is a folder that agents may write, as $SHARED.
	shared  string
	options dispatch.Options
	job     dispatch.Job
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// setUp makes a job for a command agent that runs script.
func setUp(t testing.TB, script string) *fixture {
	ctx, stop := context.WithTimeout(t.Context(), patient)
	t.Cleanup(stop)
	f := &fixture{t: t, ctx: ctx, shared: t.TempDir()}
	f.repo = gittest.New(t, gittest.Files{
		"answer":        "41\n",
		"CLAUDE.md":     "Never use tabs. See @docs/style.md.\n",
		"docs/style.md": "Spell colour with a u.\n",
	})
	f.options = dispatch.Options{
		StateDir:   filepath.Join(t.TempDir(), "a state's folder #{x};", strings.Repeat("long", 30)),
		Executable: filepath.Join(programs, "sentinel"),
		Environ:    []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + t.TempDir(), "SHARED=" + f.shared, "GORACE=atexit_sleep_ms=0"},
	}
	cfg := config.Default()
	cfg.Root = f.repo.Dir
	cfg.Commands.Test = []string{`grep -qx 42 answer || { echo "the answer is $(cat answer)"; exit 1; }`}
	cfg.Sandbox.Write, cfg.Sandbox.Env = []string{f.shared}, []string{"SHARED", "GORACE"}
	cfg.Sentinel.Retention.MinFreeBytes = 0
	cfg.Verifying.InstallCpitd = false
	head := f.repo.Head()
	f.job = dispatch.Job{
		Issue: 7, Attempt: 1, Harness: config.Command, Command: []string{"sh", "-c", script}, Model: "claude-sonnet-4-6",
		Timeout: patient, BudgetUSD: 10, Prompt: "Make the answer 42.", Proof: verdict.ProveChecks, Level: config.Local,
		Mirror: filepath.Join(f.repo.Dir, ".git"), Base: head, Parent: head,
		Config: cfg, Policy: must(hookgate.Freeze(cfg)),
	}
	t.Cleanup(f.tearDown)
	return f
}

func (f *fixture) tearDown() {
	pool := must(dispatch.NewPool(f.options))
	defer pool.Close()
	runs, _ := os.ReadDir(filepath.Join(f.options.StateDir, "runs"))
	for _, run := range runs {
		if f.t.Failed() {
			_ = pool.Cancel(run.Name())
			f.t.Logf("log of %s:\n%s", run.Name(), read(pool.LogPath(run.Name())))
		}
		if stderr := read(filepath.Join(filepath.Dir(pool.LogPath(run.Name())), "stderr")); strings.Contains(stderr, "DATA RACE") {
			f.t.Errorf("the runner of %s: %s", run.Name(), stderr)
		}
	}
	f.until("the tmux server has ended", func() bool { return f.tmux("list-sessions") == "" })
	os.Remove(must(socket.Path(f.options.StateDir, "tmux")))
	_ = folder.Remove(f.options.StateDir)
}

func (f *fixture) pool() *dispatch.Pool {
	pool := must(dispatch.NewPool(f.options))
	f.t.Cleanup(func() { pool.Close() })
	return pool
}

func (f *fixture) run() verdict.Verdict { return f.start(f.ctx, f.pool(), id).wait() }

// running is a call of Run in the background.
type running struct {
	*fixture
	done    chan struct{}
	verdict verdict.Verdict
	err     error

	mu       sync.Mutex
	notices  []verdict.Notice
	prepared int
}

func (f *fixture) start(ctx context.Context, pool *dispatch.Pool, id string) *running {
	r := &running{fixture: f, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.verdict, r.err = pool.Run(ctx, id, func(context.Context) (dispatch.Job, error) {
			r.prepared++
			return f.job, nil
		}, func(n verdict.Notice) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.notices = append(r.notices, n)
		})
	}()
	return r
}

func (r *running) wait() verdict.Verdict {
	r.t.Helper()
	if <-r.done; r.err != nil {
		r.t.Fatal(r.err)
	}
	return r.verdict
}

// notice waits for the first notice of a kind.
func (r *running) notice(kind verdict.NoticeKind) (found verdict.Notice) {
	r.t.Helper()
	r.until("a notice is "+string(kind), func() bool {
		var ended bool
		select {
		case <-r.done:
			ended = true
		default:
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		i := slices.IndexFunc(r.notices, func(n verdict.Notice) bool { return n.Kind == kind })
		if i >= 0 {
			found = r.notices[i]
		} else if ended {
			r.t.Fatalf("the run ended with no %s notice: %+v", kind, r.verdict)
		}
		return i >= 0
	})
	return found
}

func (f *fixture) until(what string, holds func() bool) {
	f.t.Helper()
	for late := time.After(patient); !holds(); {
		select {
		case <-late:
			f.t.Fatalf("gave up waiting until %s", what)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (f *fixture) expect(v verdict.Verdict, outcome verdict.Outcome, fault verdict.Fault) {
	f.t.Helper()
	if v.Outcome != outcome || v.Fault != fault {
		f.t.Fatalf("want %s %s, got %+v", outcome, fault, v)
	}
}

func (f *fixture) contains(text string, parts ...string) {
	f.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// bundled returns a file of the verdict's commit, as its bundle holds it.
func (f *fixture) bundled(v verdict.Verdict, path string) string {
	f.t.Helper()
	f.repo.Git("fetch", "-q", f.pool().Bundle(id), "HEAD")
	return f.repo.Git("show", v.Commit+":"+path)
}

func (f *fixture) tmux(args ...string) string {
	output, _ := exec.Command("tmux", append([]string{"-S", must(socket.Path(f.options.StateDir, "tmux"))}, args...)...).Output()
	return strings.TrimSpace(string(output))
}

// pid returns a process id that the run's own tmux server knows.
func (f *fixture) pid(format string) int {
	return must(strconv.Atoi(f.tmux("display-message", "-p", "-t", "="+id+":", format)))
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func write(path, content string) {
	// A child forked meanwhile would hold a script open, and keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		panic(err)
	}
}
