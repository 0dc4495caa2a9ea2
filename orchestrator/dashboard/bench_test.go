package dashboard_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard/boardtest"
)

// BenchmarkAPI times each call over loopback, on a ledger of 100,000 signals, of
// which 10,000 are open, with a transcript of 100 MB. The floor is /healthz.
func BenchmarkAPI(b *testing.B) {
	e := boardtest.NewEngine(b)
	e.AddFinished(1, 90_000)
	for issue := 90_001; issue < 100_000; issue++ {
		e.Add(boardtest.Work{Issue: issue, State: []core.Phase{core.Queued, core.Succeeded}[issue%2], InReview: true})
	}
	id := e.Add(boardtest.Work{Issue: 100_000, State: core.Running})
	_, err := transcript(b, e, id).WriteString(strings.Repeat("    "+strings.Repeat("x", 95)+"\n", 1_000_000))
	must(b, err)
	s, signal := signIn(b, e), "/api/signals/"+id

	var floor time.Duration
	run := func(name string, call func()) {
		b.Run(name, func(b *testing.B) {
			before := cpuTime(b)
			for b.Loop() {
				call()
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
			each := b.Elapsed() / time.Duration(b.N)
			if name == "floor" {
				floor = each
			}
			b.ReportMetric(each.Seconds()*1000, "ms/op")
			if floor > 0 {
				b.ReportMetric(float64(each)/float64(floor), "x-floor")
			}
		})
	}
	for _, call := range [][2]string{
		{"floor", "/healthz"},
		{"list", "/api/signals"},
		{"search-miss", "/api/signals?q=absent"},
		{"signal", signal},
		{"stats", "/api/stats?days=90"},
		{"transcript-earlier", signal + "/runs/1/transcript?before=50000000"},
		{"metrics", "/metrics"},
	} {
		run(call[0], func() { s.expect(http.StatusOK, "", "GET "+call[1], "") })
	}
	for _, call := range [][3]string{{"overview", "/api/live", "overview"}, {"transcript", signal + "/runs/1/live", "lines"}} {
		run(call[0], func() {
			live := s.listen(call[1])
			live.next(call[2], "")
			live.Close()
		})
	}
	run("pause-and-resume", func() {
		s.expect(http.StatusOK, "", "POST /api/pause", "")
		s.expect(http.StatusOK, "", "POST /api/resume", "")
	})
}

// cpuTime covers both client and server. Unlike the clock, it holds on a busy machine.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
