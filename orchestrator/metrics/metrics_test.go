package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"sentinel/dispatch/verdict"
	"sentinel/internal/testenv"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard/boardtest"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/metrics"
)

// busyDay returns the metrics of a daemon that has seen some of everything.
func busyDay(t *testing.T) (scrape func() string) {
	e, now := boardtest.NewEngine(t), journal.Now()
	add := func(w boardtest.Work) string {
		w.Repo, w.Title = core.Repository{ID: 1, Name: "private/repo"}, "private title"
		return e.Add(w)
	}
	add(boardtest.Work{Issue: 1, State: core.Failed, CostUSD: 4})
	adopted := add(boardtest.Work{Issue: 2, State: core.Running})
	e.Commit()
	handler := metrics.Handler(e)

	e.Emit(adopted, now,
		&core.RunNoticed{Notice: verdict.Notice{Kind: verdict.Denied, Subject: "private command"}},
		&core.RunEnded{Verdict: verdict.Verdict{Outcome: verdict.Infrastructure, Fault: verdict.Quota, Reason: "private reason"}},
		&core.SignalRequeued{})
	add(boardtest.Work{Issue: 3, State: core.Succeeded, CostUSD: 1.5})
	add(boardtest.Work{Issue: 4, State: core.Succeeded, CostUSD: 0.25, InReview: true})
	e.Emit(add(boardtest.Work{Issue: 5, State: core.Running, Worker: "private worker"}), now, &core.WriteQueued{Write: core.Write{Kind: core.React}})
	add(boardtest.Work{Issue: 6, State: core.Queued, At: now.Add(-1000 * time.Hour)})
	e.Emit("", now, &core.DispatchPaused{Reason: "private pause"})
	e.Commit()
	return func() string {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return w.Body.String()
	}
}

func TestEventsSinceTheStartAreCountedOnce(t *testing.T) {
	scrape := busyDay(t)
	for range 2 {
		page := scrape()
		for _, want := range []string{
			`sentinel_runs_total{model="junior",outcome="succeeded"} 2`, `sentinel_runs_total{model="junior",outcome="infrastructure"} 1`,
			`sentinel_faults_total{fault="quota"} 1`, `sentinel_cost_usd_total{model="junior"} 1.75`,
			`sentinel_rounds_total{state="failed"} 0`, `sentinel_rounds_total{state="succeeded"} 2`, `sentinel_results_total{evidence="proven"} 2`,
			`sentinel_events_total{type="run.denied"} 1`, `sentinel_pull_requests_merged_total 1`, `sentinel_run_duration_seconds_sum 360`,
			`sentinel_signals{state="queued"} 2`, `sentinel_signals{state="cooldown"} 0`, `sentinel_agents 1`, `sentinel_pull_requests_open 1`,
			`sentinel_problems{kind="paused"} 1`, `sentinel_problems{kind="outage"} 0`, `sentinel_unsent 1`,
			`sentinel_daily_runs 5`, `sentinel_daily_cost_usd 5.75`,
		} {
			if !strings.Contains(page, "\n"+want+"\n") {
				t.Errorf("no %s", want)
			}
		}
		if !strings.Contains(page, "\nsentinel_queue_wait_seconds 3.6") {
			t.Errorf("no wait of 1,000 hours in:\n%s", page)
		}
	}
}

func TestNothingOfAnIssueIsShown(t *testing.T) {
	page := busyDay(t)()
	for _, word := range []string{"private", "agent-todo", "maintainer", "-fix-"} {
		if strings.Contains(page, word) {
			t.Errorf("the metrics hold %q:\n%s", word, page)
		}
	}
}

func TestEveryMetricIsWellNamedAndDocumented(t *testing.T) {
	page := busyDay(t)()
	if problems, err := promlint.New(strings.NewReader(page)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "dashboard.md"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "# TYPE sentinel_") && !strings.Contains(string(manual), "`"+strings.Fields(line)[2]+"`") {
			t.Errorf("the manual lacks %s", strings.Fields(line)[2])
		}
	}
}
