package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"sentinel/dispatch"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

const (
	tally = `echo started >> "$SHARED/starts"`
	// straggle leaves a process that has slipped its session, and that holds a
	// lock for as long as it lives.
	straggle = `setsid nohup flock "$SHARED/alive" sh -c 'touch "$SHARED/held"; sleep 999' >/dev/null 2>&1 &
until [ -e "$SHARED/held" ]; do sleep 0.02; done`
)

func (f *fixture) expectStarts(want int) {
	f.t.Helper()
	if got := strings.Count(read(filepath.Join(f.shared, "starts")), "\n"); got != want {
		f.t.Errorf("%d agents started, want %d", got, want)
	}
}

func (f *fixture) expectNoStraggler() {
	f.t.Helper()
	lock := flock.New(filepath.Join(f.shared, "alive"))
	defer lock.Close()
	f.until("the agent's processes are gone", func() bool { return must(lock.TryLock()) })
}

func TestLiveRunIsAdoptedAndEndedRunCollected(t *testing.T) {
	t.Parallel()
	f := setUp(t, tally+"; "+ready+"; "+listen+"; "+fix)
	firstLife, die := context.WithCancel(f.ctx)
	first := f.start(firstLife, f.pool(), id)
	noted := first.notice(verdict.Noted)
	die()
	if <-first.done; !errors.Is(first.err, context.Canceled) {
		t.Fatalf("Run returned %v", first.err)
	}

	pool := f.pool()
	second := f.start(f.ctx, pool, id)
	if replayed := second.notice(verdict.Noted); replayed != noted {
		t.Errorf("replayed %+v, want %+v", replayed, noted)
	}
	if err := pool.Say(id, "go on"); err != nil {
		t.Fatal(err)
	}
	f.expect(second.wait(), verdict.Succeeded, "")

	if err := pool.Cancel(id); err != nil {
		t.Error(err)
	}
	third := f.start(f.ctx, f.pool(), id)
	if !reflect.DeepEqual(third.wait(), second.verdict) || !reflect.DeepEqual(third.notices, second.notices) {
		t.Errorf("collected %+v %+v, want %+v %+v", third.verdict, third.notices, second.verdict, second.notices)
	}
	if second.prepared+third.prepared > 0 {
		t.Error("a run that had begun was prepared again")
	}
	f.expectStarts(1)
}

func TestDaemonKilledDuringLaunch(t *testing.T) {
	t.Parallel()
	f := setUp(t, tally)
	pool := f.pool()
	delays := []int{0, 2, 5, 10, 20, 40, 70}
	for i, delay := range delays {
		id := fmt.Sprint("run-", i)
		cmd := f.daemon(id)
		// The delay only picks the instant; every instant must give the same result.
		time.AfterFunc(time.Duration(delay)*time.Millisecond, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		f.expect(f.start(f.ctx, pool, id).wait(), verdict.NoChange, "")
	}
	f.expectStarts(len(delays))
}

func TestRivalCallersShareOneAgent(t *testing.T) {
	t.Parallel()
	f := setUp(t, tally)
	var calls []*running
	for range 4 {
		calls = append(calls, f.start(f.ctx, f.pool(), id))
	}
	prepared := 0
	for _, call := range calls {
		f.expect(call.wait(), verdict.NoChange, "")
		prepared += call.prepared
	}
	if prepared != 1 {
		t.Errorf("the run was prepared %d times", prepared)
	}
	f.expectStarts(1)
}

func TestRivalCannotFailARunThatIsBeingLaunched(t *testing.T) {
	t.Parallel()
	f := setUp(t, tally)
	v := must(f.pool().Run(f.ctx, id, func(context.Context) (dispatch.Job, error) {
		ctx, stop := context.WithTimeout(f.ctx, 100*time.Millisecond)
		defer stop()
		if v, err := f.pool().Run(ctx, id, func(context.Context) (dispatch.Job, error) {
			return f.job, errors.New("the rival's fetch failed")
		}, nil); err == nil {
			t.Errorf("the rival did not wait, and got %+v", v)
		}
		return f.job, nil
	}, nil))
	f.expect(v, verdict.NoChange, "")
}

func TestRunEndsWithNoAgentLeftAndItsWorkKept(t *testing.T) {
	t.Parallel()
	kill := func(format string) func(*fixture) error {
		return func(f *fixture) error { return syscall.Kill(f.pid(format), syscall.SIGKILL) }
	}
	for name, c := range map[string]struct {
		end     func(*fixture) error
		outcome verdict.Outcome
		fault   verdict.Fault
	}{
		"killed runner": {kill("#{pane_pid}"), verdict.Infrastructure, verdict.Lost},
		"killed tmux":   {kill("#{pid}"), verdict.Infrastructure, verdict.Lost},
		"cancelled":     {func(f *fixture) error { return f.pool().Cancel(id) }, verdict.Cancelled, ""},
	} {
		for _, sandbox := range []string{"", config.NoSandbox} {
			t.Run(name+" "+sandbox, func(t *testing.T) {
				t.Parallel()
				f := setUp(t, tally+"; echo 40 > answer; "+straggle+"; "+ready+"; sleep 999")
				f.job.Config.Sandbox.Command = sandbox
				r := f.start(f.ctx, f.pool(), id)
				r.notice(verdict.Noted)
				if err := c.end(f); err != nil {
					t.Fatal(err)
				}
				f.expect(r.wait(), c.outcome, c.fault)
				f.expectNoStraggler()
				if got := f.bundled(r.verdict, "answer"); got != "40" {
					t.Errorf("kept %q", got)
				}
				f.expect(f.run(), c.outcome, c.fault)
				f.expectStarts(1)
			})
		}
	}
}

func TestTimeoutEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	f := setUp(t, `trap "" TERM; `+straggle+"; sleep 999")
	f.options.Speed, f.job.Timeout = 1800, 30*time.Minute
	v := f.run()
	f.expect(v, verdict.TimedOut, "")
	f.contains(v.Reason, "30m0s")
	f.expectNoStraggler()
}

// A power cut leaves the files that were synced, some that were not, and no
// process, lock or socket.
func TestRebootedRunIsLostAndNotRepeated(t *testing.T) {
	t.Parallel()
	for _, files := range [][]string{{"started"}, {"started", "spec.json", "notices.jsonl"}, {"verdict.json"}} {
		f := setUp(t, tally)
		dir := filepath.Dir(f.pool().LogPath(id))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for _, name := range files {
			write(filepath.Join(dir, name), `{"cut`)
		}
		f.expect(f.run(), verdict.Infrastructure, verdict.Lost)
		f.expectStarts(0)
	}
}

func TestCancelBeforeLaunch(t *testing.T) {
	t.Parallel()
	f := setUp(t, tally)
	pool := f.pool()
	if err := pool.Cancel(id); err != nil {
		t.Fatal(err)
	}
	f.expect(f.run(), verdict.Cancelled, "")

	v := must(pool.Run(f.ctx, "preparing", func(ctx context.Context) (dispatch.Job, error) {
		err := pool.Cancel("preparing")
		<-ctx.Done()
		return f.job, errors.Join(err, ctx.Err())
	}, nil))
	f.expect(v, verdict.Cancelled, "")
	f.expectStarts(0)
}

func TestShutdownDuringPrepareLeavesTheRunToBeMade(t *testing.T) {
	t.Parallel()
	f := setUp(t, tally)
	ctx, stop := context.WithCancel(f.ctx)
	if v, err := f.pool().Run(ctx, id, func(ctx context.Context) (dispatch.Job, error) {
		stop()
		return f.job, ctx.Err()
	}, nil); err == nil {
		t.Fatalf("got %+v", v)
	}
	f.expect(f.run(), verdict.NoChange, "")
}

func TestReplacedProgramDoesNotTouchRuns(t *testing.T) {
	t.Parallel()
	f := setUp(t, ready+"; "+listen+`; "$SENTINEL_GATE" note --kind result "still gated"`)
	f.job.Config.Sandbox.Command = config.NoSandbox
	program := filepath.Join(t.TempDir(), "sentinel")
	write(program, read(f.options.Executable))
	f.options.Executable = program
	pool := f.pool()
	live := f.start(f.ctx, pool, id)
	live.notice(verdict.Noted)

	write(program+".new", "#!/bin/sh\nexit 1\n")
	if err := os.Rename(program+".new", program); err != nil {
		t.Fatal(err)
	}
	later := f.start(f.ctx, pool, "later")
	later.notice(verdict.Noted)
	if err := errors.Join(pool.Say(id, "go on"), pool.Say("later", "go on")); err != nil {
		t.Fatal(err)
	}
	for _, r := range []*running{live, later} {
		f.contains(strings.Join(r.wait().Notes, "\n"), "still gated")
	}

	v := f.start(f.ctx, f.pool(), "broken").wait()
	f.expect(v, verdict.Infrastructure, verdict.Launch)
	f.contains(v.Reason, "exited as soon as it started")
}
