package dispatch_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/dispatch"
	"sentinel/dispatch/tmux"
	"sentinel/dispatch/verdict"
	"sentinel/internal/socket"
)

// BenchmarkRun times whole runs of instant agents, from launch to released
// workspace. The floor is a bare clone, tmux pane and bubblewrap around the
// same script. An agent with a change is also captured, verified and bundled,
// for which the floor has no counterpart.
func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name, script string
		outcome      verdict.Outcome
	}{{"no-change", "true", verdict.NoChange}, {"change", fix, verdict.Succeeded}} {
		for _, load := range []struct{ runs, slots int }{{1, 1}, {100, 10}} {
			b.Run(fmt.Sprintf("%s/%d-on-%d", c.name, load.runs, load.slots), func(b *testing.B) {
				f := setUp(b, c.script)
				pool, floorDir := f.pool(), b.TempDir()
				run := func(id string) error {
					defer pool.Release(id)
					v, err := pool.Run(b.Context(), id, func(context.Context) (dispatch.Job, error) { return f.job, nil }, func(verdict.Notice) {})
					if err == nil && v.Outcome != c.outcome {
						err = fmt.Errorf("verdict %+v", v)
					}
					return err
				}
				count := 0
				timeAll := func(each func(id string) error) time.Duration {
					var slots errgroup.Group
					slots.SetLimit(load.slots)
					began := time.Now()
					for range load.runs {
						count++
						id := fmt.Sprint("run-", count)
						slots.Go(func() error { return each(id) })
					}
					if err := slots.Wait(); err != nil {
						b.Fatal(err)
					}
					return time.Since(began)
				}
				if err := run("warm-up"); err != nil {
					b.Fatal(err)
				}
				var ours, floor time.Duration
				for b.Loop() {
					ours += timeAll(run)
					floor += timeAll(func(id string) error { return f.bareLaunch(filepath.Join(floorDir, id), c.script) })
				}
				b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
				b.ReportMetric(float64(floor.Nanoseconds())/float64(b.N), "floor-ns/op")
				b.ReportMetric(float64(ours)/float64(floor), "x-floor")
			})
		}
	}
}

func (f *fixture) bareLaunch(dir, script string) error {
	defer os.RemoveAll(dir)
	if err := exec.Command("git", "clone", "-q", "--shared", f.job.Mirror, dir).Run(); err != nil {
		return err
	}
	// The script holds this pipe open for as long as it runs.
	pipe := filepath.Join(dir, "running")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return err
	}
	server := tmux.Server{Socket: must(socket.Path(f.options.StateDir, "tmux"))}
	if err := server.Start(context.Background(), filepath.Base(dir), "bwrap",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--bind", dir, dir, "--chdir", dir,
		"sh", "-c", "exec 3> running; "+script); err != nil {
		return err
	}
	_, err := os.ReadFile(pipe)
	return err
}
