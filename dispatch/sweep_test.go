package dispatch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/socket"
)

func (f *fixture) expectEntries(dir string, want ...string) {
	f.t.Helper()
	entries, _ := os.ReadDir(filepath.Join(f.options.StateDir, dir))
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestSweep(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	f := setUp(t, ready+"; "+listen)
	pool := f.pool()
	plant := func(path string, age time.Duration) {
		path = filepath.Join(f.options.StateDir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		write(path, `{"outcome":"no_change"}`+strings.Repeat(" ", 977))
		for _, aged := range []string{path, filepath.Dir(path)} {
			if err := os.Chtimes(aged, time.Time{}, time.Now().Add(-age)); err != nil {
				t.Fatal(err)
			}
		}
	}
	live := f.start(f.ctx, pool, "live")
	live.notice(verdict.Noted)
	for id, age := range map[string]time.Duration{"expired": 30 * day, "kept": 30 * day, "older": 2 * day, "recent": day} {
		plant("runs/"+id+"/work/big", age)
		plant("runs/"+id+"/verdict.json", age)
	}
	plant("runs/abandoned/started", 30*day)
	plant("runs/live/aged", 30*day)
	plant("runs/preparing/lock", 0)
	plant("cache/a", 0)
	plant("cache/b", 0)
	plant("bin/zz-older/sentinel", 0)
	sweep := func(limits config.Retention) {
		t.Helper()
		if err := pool.Sweep(func(id string) bool { return id == "kept" }, limits); err != nil {
			t.Fatal(err)
		}
	}

	sweep(config.Retention{Age: 14 * day, MaxBytes: 2000})
	f.expectEntries("runs", "kept", "live", "older", "preparing", "recent")
	f.expectEntries("runs/kept", "verdict.json", "work")
	f.expectEntries("runs/recent", "verdict.json")

	sweep(config.Retention{Age: 14 * day, MaxBytes: 1500})
	f.expectEntries("runs", "kept", "live", "preparing", "recent")
	f.contains(read(filepath.Join(f.options.StateDir, "cache/a"))+read(filepath.Join(f.options.StateDir, "bin/zz-older/sentinel")), " {")

	if err := pool.Say("live", "go on"); err != nil {
		t.Fatal(err)
	}
	f.expect(live.wait(), verdict.NoChange, "")
	plant("runs/preparing/verdict.json", 0)
	if err := pool.Sweep(func(string) bool { plant("runs/begun-meanwhile/lock", 0); return true }, config.Retention{MaxBytes: 1500}); err != nil {
		t.Fatal(err)
	}
	f.contains(read(filepath.Join(f.options.StateDir, "cache/a")), "outcome")
	plant("runs/begun-meanwhile/verdict.json", 0)
	sweep(config.Retention{MaxBytes: 1500})
	f.expectEntries("cache")
	if versions := must(os.ReadDir(filepath.Join(f.options.StateDir, "bin"))); len(versions) != 1 || versions[0].Name() == "zz-older" {
		t.Errorf("bin holds %v", versions)
	}
}

// This test is not parallel, since it counts what the whole process holds.
func TestRunsLeaveNothingBehind(t *testing.T) {
	f := setUp(t, "true")
	pool := f.pool()
	batch := func(name string) {
		var runs []*running
		for i := range 4 {
			runs = append(runs, f.start(f.ctx, pool, fmt.Sprint(name, i)))
		}
		for _, r := range runs {
			f.expect(r.wait(), verdict.NoChange, "")
		}
	}
	descriptors := func() int {
		dir := must(os.Open("/dev/fd"))
		defer dir.Close()
		return len(must(dir.Readdirnames(0)))
	}
	batch("warm-up")
	goroutines, open := runtime.NumGoroutine(), descriptors()
	batch("counted")
	if now := descriptors(); now > open {
		t.Errorf("%d descriptors are open, up from %d", now, open)
	}
	f.until("the goroutines have ended", func() bool { return runtime.NumGoroutine() <= goroutines })
	f.until("the sessions have ended", func() bool { return f.tmux("list-sessions") == "" })
	if left := must(filepath.Glob(must(socket.Path(f.options.StateDir, "run-*")))); len(left) > 0 {
		t.Errorf("sockets are left: %q", left)
	}
}
