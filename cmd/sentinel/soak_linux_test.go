package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
)

var soakAttempts = flag.Int("soak", 60, "the number of attempts in TestSoak; the full soak is 2000")

// usage is what a process holds.
type usage struct{ heapKiB, threads, descriptors int }

func usageOf(t *testing.T, pid int) usage {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(t, err)
	field := func(name string) int {
		n, err := strconv.Atoi(string(regexp.MustCompile(name + `:\s+(\d+)`).FindSubmatch(status)[1]))
		must(t, err)
		return n
	}
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	must(t, err)
	// The ledger's pages are mapped from its file, and are the kernel's to drop.
	return usage{heapKiB: field("RssAnon"), threads: field("Threads"), descriptors: len(open)}
}

// TestSoak works in waves of 20 attempts, and compares the idle daemon after
// each with itself after the first. Finished issues stay open and labelled, so
// what a poll holds grows a little.
func TestSoak(t *testing.T) {
	const issuesPerWave, attemptsPerIssue = 4, 5
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 4, "sentinel.escalation.max_attempts": 5, "sentinel.budget.daily_attempts": 100000}`)
	r.Speed = 500
	r.Agent(`gate "git push -f"; [ "$SENTINEL_ATTEMPT" = 5 ] && [ $((SENTINEL_ISSUE % 2)) = 0 ] && fix`)
	daemon := r.Start()
	var first usage
	for done := 0; done < *soakAttempts; {
		var wave []int
		for range issuesPerWave {
			wave = append(wave, r.Issue(rig.Fix))
		}
		for _, n := range wave {
			r.Until("the issue has its comment", func() bool { return len(r.GitHub.Comments(n)) > 0 })
		}
		for _, pr := range r.GitHub.Pulls() {
			if !pr.Closed {
				r.GitHub.Merge(pr.Number)
			}
		}
		awaitNoPanes(r)
		awaitPolls(r, 2)
		done += issuesPerWave * attemptsPerIssue

		now := usageOf(t, daemon.Pid)
		t.Logf("after %d attempts: %+v", done, now)
		if first == (usage{}) {
			first = now
		}
		if now.heapKiB > first.heapKiB+8<<10 || now.threads > first.threads+20 || now.descriptors > first.descriptors+20 {
			t.Fatalf("after %d attempts the daemon holds %+v; after the first wave it held %+v", done, now, first)
		}
	}
	equal(t, "enough attempts ran", len(r.Events("run.ended")) >= *soakAttempts, true)

	must(t, daemon.Signal(syscall.SIGQUIT)) // Go prints every goroutine, and exits
	_ = daemon.Wait()
	goroutines := strings.Count(daemon.Output(), "\ngoroutine ") - strings.Count(daemon.Output(), "[GC worker")
	t.Logf("%d goroutines at the end", goroutines)
	if goroutines == 0 || goroutines > 80 {
		t.Errorf("the idle daemon has %d goroutines, want 1 to 80", goroutines)
	}
}
