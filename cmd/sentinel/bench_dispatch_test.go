package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/cmd/internal/rig"
)

// stamping makes the agent write the time before and after its work.
func stamping(r *rig.Rig, work string) {
	r.Agent(`date +%s%N >>"$SHARED/starts"; ` + work + `; date +%s%N >>"$SHARED/exits"`)
}

// stamps waits for count times in one of the agent's files, and returns them in order.
func stamps(b *testing.B, r *rig.Rig, file string, count int) (times []time.Time) {
	r.Until(file, func() bool { return strings.Count(r.Left(file), "\n") >= count })
	for field := range strings.FieldsSeq(r.Left(file)) {
		ns, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Unix(0, ns))
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// bareLaunches is the floor: the time for count agents that do nothing, each
// with a clone, a tmux pane and a bubblewrap and nothing else.
func bareLaunches(b *testing.B, r *rig.Rig, count, slots int) time.Duration {
	dir := b.TempDir()
	tmux := func(args ...string) error {
		return exec.Command("tmux", append([]string{"-f", os.DevNull, "-S", filepath.Join(dir, "s")}, args...)...).Run()
	}
	if err := tmux("start-server", ";", "set", "-g", "exit-empty", "off"); err != nil {
		b.Fatal(err)
	}
	defer func() { _ = tmux("kill-server") }()
	var group errgroup.Group
	group.SetLimit(slots)
	began := time.Now()
	for i := range count {
		group.Go(func() error {
			clone := filepath.Join(dir, strconv.Itoa(i))
			if err := exec.Command("git", "clone", "-q", "--shared", r.Origin.Dir, clone).Run(); err != nil {
				return err
			}
			if err := syscall.Mkfifo(filepath.Join(clone, "started"), 0o600); err != nil {
				return err
			}
			if err := tmux("new-session", "-d", "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
				"--unshare-pid", "--bind", clone, clone, "--chdir", clone, "sh", "-c", ": >started"); err != nil {
				return err
			}
			_, err := os.ReadFile(filepath.Join(clone, "started"))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
	return time.Since(began)
}

func report(b *testing.B, ours, floor time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000, "ms")
	if floor > 0 {
		b.ReportMetric(floor.Seconds()*1000, "floor-ms")
		b.ReportMetric(float64(ours)/float64(floor), "x-floor")
	}
}

func median(list []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(list))[len(list)/2]
}

// agents are instant ones: the first changes nothing, the second's change is
// checked, signed and published, and the third's is also proven.
var agents = []struct{ name, work, tests string }{
	{"idle", "true", "[]"}, {"changing", "repair", "[]"}, {"proven", "fix", `["sh test.sh"]`},
}

func benchRig(b *testing.B, slots int, tests string) *rig.Rig {
	r := rig.New(b, fmt.Sprintf(`{"sentinel.max_concurrent_agents": %d, "sentinel.budget.daily_attempts": 5000,
		"sentinel.escalation.enabled": false, "sentinel.schedule": "@every 10s", "agent_overrides.agent_test_commands": %s}`, slots, tests))
	r.Speed = 1
	return r
}

// BenchmarkBacklog times from starting the daemon to the start of the last agent.
func BenchmarkBacklog(b *testing.B) {
	for _, c := range []struct{ issues, agent int }{{100, 0}, {100, 1}, {100, 2}, {1000, 0}} {
		agent := agents[c.agent]
		b.Run(fmt.Sprintf("%d-%s", c.issues, agent.name), func(b *testing.B) {
			r := benchRig(b, 10, agent.tests)
			stamping(r, agent.work)
			for range c.issues {
				r.Issue(rig.Fix)
			}
			r.GitHub.SetLatency(50 * time.Millisecond)
			floor, began := bareLaunches(b, r, c.issues, 10), time.Now()
			r.Start()
			report(b, stamps(b, r, "starts", c.issues)[c.issues-1].Sub(began), floor)
		})
	}
}

// BenchmarkHandover gives the median time from one agent's exit to the next one's start.
func BenchmarkHandover(b *testing.B) {
	const count = 21
	for _, agent := range agents[:2] {
		b.Run(agent.name, func(b *testing.B) {
			r := benchRig(b, 1, agent.tests)
			stamping(r, agent.work)
			for range count {
				r.Issue(rig.Fix)
			}
			floor := bareLaunches(b, r, count, 1) / count
			r.Start()
			exits, starts := stamps(b, r, "exits", count), stamps(b, r, "starts", count)
			var gaps []time.Duration
			for i := range count - 1 {
				gaps = append(gaps, starts[i+1].Sub(exits[i]))
			}
			report(b, median(gaps), floor)
		})
	}
}

// BenchmarkWebhook gives the median time from a label to its agent's start, at
// 50 ms per API call.
func BenchmarkWebhook(b *testing.B) {
	r := benchRig(b, 3, "[]")
	stamping(r, "true")
	r.GitHub.SetLatency(50 * time.Millisecond)
	deliver := startWithWebhook(b, r)
	var waits []time.Duration
	for i := range 9 {
		n, began := r.Issue(rig.Fix), time.Now()
		deliver(webhookSecret)
		waits = append(waits, stamps(b, r, "starts", i+1)[i].Sub(began))
		r.Await(n, "failed")
	}
	report(b, median(waits), 0)
}
