package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

// BenchmarkIdle watches a daemon with nothing to do for a minute, at the
// schedule that init writes.
func BenchmarkIdle(b *testing.B) {
	b.Run("empty", func(b *testing.B) { watchIdle(b, benchRig(b, 3, "[]"), 0) })
	b.Run("1000-labelled-of-10000", func(b *testing.B) {
		r := benchRig(b, 3, "[]")
		for i := range 10_000 {
			// A stranger's label is refused, which finishes its signal without an agent.
			if n := r.Issue(); i%10 == 0 {
				r.GitHub.LabelAs(githubtest.Stranger, n, rig.Fix)
			}
		}
		watchIdle(b, r, 1000)
	})
	b.Run("50-repositories", func(b *testing.B) {
		r := benchRig(b, 3, "[]")
		var names []string
		for i := range 49 {
			names = append(names, fmt.Sprintf(`"acme/repo%d"`, i))
			r.GitHub.AddRepo(githubtest.Options{Repo: fmt.Sprint("repo", i)}).AddIssue(githubtest.Issue{Title: "Unlabelled"})
		}
		r.Configure(`{"sentinel.repos": [` + strings.Join(names, ",") + `]}`)
		watchIdle(b, r, 0)
	})
}

func watchIdle(b *testing.B, r *rig.Rig, signals int) {
	const window = time.Minute
	daemon := r.Start()
	r.Until("every signal is in", func() bool { s := r.Status(); return s.Daemon != nil && len(s.Signals) == signals })
	time.Sleep(35 * time.Second) // the first polls fill the caches
	events, quota, requests, cpu := len(r.Events()), r.GitHub.QuotaUsed(), len(r.GitHub.Requests()), cpuTime(b, daemon.Pid)
	time.Sleep(window)
	b.ReportMetric(100*float64(cpuTime(b, daemon.Pid)-cpu)/float64(window), "%core")
	b.ReportMetric(procField(b, fmt.Sprintf("/proc/%d/status", daemon.Pid), "VmRSS:")/1024, "MiB")
	b.ReportMetric(float64(r.GitHub.QuotaUsed()-quota), "quota")
	b.ReportMetric(float64(len(r.GitHub.Requests())-requests), "requests/min")
	b.ReportMetric(float64(len(r.Events())-events), "events")
	b.ReportMetric(0, "ns/op")
}

func cpuTime(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		total += time.Duration(procField(b, path, ""))
	}
	return total
}

// procField returns the number that follows a label in a file.
func procField(b *testing.B, path, label string) float64 {
	content, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(content), label)
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	if err != nil {
		b.Fatal(err)
	}
	return value
}
