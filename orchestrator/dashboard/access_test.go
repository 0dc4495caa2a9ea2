package dashboard_test

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard/boardtest"
)

func TestEveryCallNeedsTheToken(t *testing.T) {
	e := boardtest.NewEngine(t)
	id := e.Add(boardtest.Work{Issue: 1, State: core.Running})
	s := signIn(t, e)
	for _, request := range []string{
		"GET /api/live", "GET /api/stats", "GET /api/signals", "GET /api/signals?token=" + s.token,
		"GET /api/signals/ID", "GET /api/signals/ID/diff", "GET /api/signals/ID/runs/1/transcript", "GET /api/signals/ID/runs/1/live",
		"POST /api/signals/ID/retry", "POST /api/signals/ID/cancel", "POST /api/signals/ID/say", "POST /api/pause", "POST /api/resume",
	} {
		for _, given := range []string{"", "Bearer ", "Bearer " + s.token[1:], "Bearer " + s.ticket()} {
			s.expect(http.StatusUnauthorized, "sentinel dashboard", strings.Replace(request, "/ID", "/"+id, 1), "{}", "Authorization", given, "Cookie", "token="+s.token)
		}
	}
	has(t, s.get("/api/signals/"+id), "state", "running")
	for _, path := range []string{"/", "/web/app.js", "/healthz", "/metrics"} {
		if body := s.expect(http.StatusOK, "", "GET "+path, "", "Authorization", ""); strings.Contains(body, s.token) {
			t.Errorf("%s holds the token", path)
		}
	}
}

func TestATicketWorksOnce(t *testing.T) {
	s := signIn(t, boardtest.NewEngine(t))
	first, second := s.ticket(), s.ticket()
	for i, step := range []struct {
		ticket string
		want   int
	}{{first, 200}, {first, 401}, {second, 200}, {"", 401}, {s.token, 401}} {
		if got, body := s.redeem(step.ticket); got != step.want || strings.Contains(body, s.token) != (got == 200) {
			t.Errorf("step %d: got %d %q, want %d", i, got, body, step.want)
		}
	}
}

func TestHostAndOriginAreChecked(t *testing.T) {
	s := signIn(t, boardtest.NewEngine(t))
	for _, host := range []string{"localhost:9", "LocalHost", "[::1]:9", "127.0.0.1:9"} {
		s.expect(http.StatusOK, "", "GET /api/signals", "", "Host", host, "Origin", "http://"+host)
	}
	for _, request := range []string{"GET /", "GET /metrics", "GET /api/signals", "POST /api/session", "POST /api/pause"} {
		for _, host := range []string{"other.invalid", "localhost.other.invalid:80", "127.0.0.1.other.invalid"} {
			s.expect(http.StatusForbidden, "answers only to", request, "", "Host", host)
		}
		for _, origin := range []string{"null", "http://other.invalid", "http://127.0.0.1:1"} {
			s.expect(http.StatusForbidden, "another origin", request, "", "Origin", origin)
		}
	}
	has(t, s.listen("/api/live").next("overview", ""), "paused", "false")

	page := s.open("GET /", "")
	defer page.Body.Close()
	if policy := page.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestWithNoPortTheDaemonGoesOn(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	for listen, want := range map[string]string{"": "is off", taken.Addr().String(): "address already in use"} {
		e := boardtest.NewEngine(t)
		e.Settings.Sentinel.Listen = listen
		s := serve(t, e)
		if _, err := s.Link(); s.Address() != "" || err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "sentinel.listen") {
			t.Errorf("listening on %q: got %q and %v", listen, s.Address(), err)
		}
	}
}

func TestItReadsNothingUntilAskedAndStopsWithStreamsOpen(t *testing.T) {
	e := boardtest.NewEngine(t)
	s := signIn(t, e)
	reads := e.Reads.Load()
	must(t, e.Submit(t.Context(), core.SetPaused{Paused: true}))
	s.get("/healthz")
	if e.Reads.Load() != reads {
		t.Error("the ledger was read with no browser there")
	}
	s.listen("/api/live").next("overview", `"paused":true`)
	s.stop()
}
