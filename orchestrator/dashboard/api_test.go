package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard/boardtest"
	"sentinel/orchestrator/journal"
)

func TestTheOverviewFollowsTheLedger(t *testing.T) {
	e := boardtest.NewEngine(t)
	e.Note, e.Halt = "the files differ", core.Trouble{Reason: "no space"}
	e.AddFinished(1, 8)
	running := e.Add(boardtest.Work{Issue: 10, State: core.Running, Worker: "rack-2", Title: "two\n\ndata: lines"})
	e.Add(boardtest.Work{Issue: 11, State: core.Succeeded, InReview: true})
	for issue := 20; issue < 30; issue++ {
		e.Add(boardtest.Work{Issue: issue, State: core.Queued})
	}
	e.Emit("", journal.Now(), &core.DispatchCapped{Cap: core.Cap{Reason: "the cap"}})
	log := transcript(t, e, running)
	s := signIn(t, e)

	live := s.listen("/api/live")
	has(t, live.next("overview", ""),
		"agents", "1", "running.signals.0.attempts.0.worker", "rack-2", "running.signals.0.title", "two\n\ndata: lines",
		"queue.count", "10", "queue.signals.#.issue", "[20,21,22,23,24]", "review.signals.#.issue", "[11]",
		"finished.signals.#.issue", "[8,7,6,5,4]", "problems.#.kind", `["capped","halted","config"]`)
	fmt.Fprint(log, "first\n    second\n")
	has(t, live.next("activity", "second"), running+".line", "second")
	s.expect(http.StatusOK, "", "POST /api/pause", "")
	has(t, live.next("overview", `"paused":true`), "problems.0.kind", "paused")
}

func TestSearchesPageThroughEverySignal(t *testing.T) {
	e := boardtest.NewEngine(t)
	e.AddFinished(1, 1100)
	e.Add(boardtest.Work{Issue: 7, State: core.Queued, Title: `Crash in "Größe" <b>`, Repo: core.Repository{ID: 2, Name: "acme/gadgets"}})
	e.Add(boardtest.Work{Issue: 6000, State: core.Succeeded, InReview: true})
	s := signIn(t, e)
	search := func(query string) (issues []int64) {
		for from := ""; ; {
			page := s.get("/api/signals?" + query + "&from=" + url.QueryEscape(from))
			for _, issue := range page.Get("signals.#.issue").Array() {
				issues = append(issues, issue.Int())
			}
			if from = page.Get("next").Str; from == "" {
				return issues
			}
		}
	}
	for query, want := range map[string][]int64{
		"q=%237":                              {7, 7},
		"q=%237&repo=acme/gadgets":            {7},
		"q=%231":                              {1},
		"q=" + url.QueryEscape(`<B> "GRÖßE"`): {7},
		"q=state":                             nil,
		"state=review&state=queued":           {7, 6000},
		"q=%2310&state=failed":                {10},
		"q=%2311&state=failed":                nil,
	} {
		if got := search(query); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
	failed := search("state=failed")
	if len(failed) != 220 || len(slices.Compact(failed)) != 220 || failed[0] != 1100 {
		t.Errorf("got %d failed signals, from %d", len(failed), failed[0])
	}
	has(t, s.get("/api/signals?limit=3"), "signals.#.issue", "[7,6000,1100]")
	has(t, s.get("/api/stats?days=7"), "by_day.#", "7", "total.failed", "220")
	has(t, s.get("/api/stats?repo=2"), "total.failed", "0")
}

func TestCommandsFollowTheCoresRules(t *testing.T) {
	e := boardtest.NewEngine(t)
	running := "/api/signals/" + e.Add(boardtest.Work{Issue: 1, State: core.Running})
	failed := "/api/signals/" + e.Add(boardtest.Work{Issue: 2, State: core.Failed})
	held := e.Add(boardtest.Work{Issue: 3, State: core.Queued})
	e.Emit(held, journal.Now(), &core.ClaimHeld{Holder: "a teammate"})
	held = "/api/signals/" + held
	s := signIn(t, e)

	has(t, s.get(running), "can", `{"cancel":true,"retry":false,"say":true,"steal":false}`)
	has(t, s.get(failed), "can", `{"cancel":false,"retry":true,"say":false,"steal":false}`)
	has(t, s.get(held), "can.retry", "false", "can.steal", "true")
	s.expect(http.StatusConflict, "is still running", "POST "+running+"/retry", "{}")
	s.expect(http.StatusConflict, "already ended", "POST "+failed+"/cancel", "")
	s.expect(http.StatusConflict, "no agent", "POST "+failed+"/say", `{"text": "hello"}`)
	s.expect(http.StatusConflict, "not paused", "POST /api/resume", "")
	s.expect(http.StatusConflict, "claimed by", "POST "+held+"/retry", "{}")

	s.expect(http.StatusOK, "", "POST "+held+"/retry", `{"steal": true}`)
	s.expect(http.StatusOK, "", "POST "+failed+"/retry", "{}")
	s.expect(http.StatusOK, "", "POST "+running+"/cancel", "")
	has(t, s.get(failed), "state", "queued")
	has(t, s.get(running), "state", "cancelled", "can.say", "false")
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	e := boardtest.NewEngine(t)
	signal := "/api/signals/" + e.Add(boardtest.Work{Issue: 1, State: core.Running})
	s := signIn(t, e)
	s.expect(http.StatusNotFound, "no signal", "GET /api/signals/9-fix", "")
	s.expect(http.StatusNotFound, "no signal", "GET /api/signals/a%2Fb/runs/1/live", "")
	s.expect(http.StatusNotFound, "it has had 1", "GET "+signal+"/runs/2/transcript", "")
	s.expect(http.StatusBadRequest, "before is", "GET "+signal+"/runs/1/transcript?before=-1", "")
	s.expect(http.StatusBadRequest, "use 0 to 366", "GET /api/stats?days=99999", "")
	s.expect(http.StatusBadRequest, "empty", "POST "+signal+"/say", `{"text": " "}`)
	s.expect(http.StatusBadRequest, "64 KiB", "POST "+signal+"/say", `{"text": "`+strings.Repeat("a", 65<<10)+`"}`)
	s.expect(http.StatusMethodNotAllowed, "", "GET /api/pause", "")
}
