package dashboard_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard"
	"sentinel/orchestrator/dashboard/boardtest"
)

// site is a dashboard on loopback, and a client that has signed in.
type site struct {
	*dashboard.Board
	t     testing.TB
	token string
	stop  func()
}

func serve(t testing.TB, e dashboard.Engine) *site {
	s := &site{Board: dashboard.New(e, slog.New(slog.DiscardHandler)), t: t}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := s.Serve(ctx); err != nil {
			t.Errorf("Serve would have stopped the daemon: %v", err)
		}
	}()
	s.stop = func() {
		cancel()
		<-ended
	}
	t.Cleanup(s.stop)
	return s
}

func signIn(t testing.TB, e *boardtest.Engine) *site {
	e.Commit()
	s := serve(t, e)
	_, body := s.redeem(s.ticket())
	s.token = gjson.Get(body, "token").Str
	return s
}

func (s *site) ticket() string {
	link, err := s.Link()
	must(s.t, err)
	return strings.TrimPrefix(link, s.Address()+"/#ticket=")
}

func (s *site) redeem(ticket string) (int, string) {
	return s.call("POST /api/session", fmt.Sprintf(`{"ticket": %q}`, ticket))
}

// open sends a request such as "GET /". headers are names and values in turn.
func (s *site) open(request, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.Address()+path, strings.NewReader(body))
	must(s.t, err)
	r.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	must(s.t, err)
	return response
}

func (s *site) call(request, body string, headers ...string) (int, string) {
	s.t.Helper()
	response := s.open(request, body, headers...)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(s.t, err)
	return response.StatusCode, string(answer)
}

// expect fails unless the answer has the status and holds part.
func (s *site) expect(status int, part, request, body string, headers ...string) string {
	s.t.Helper()
	got, answer := s.call(request, body, headers...)
	if got != status || !strings.Contains(answer, part) {
		s.t.Errorf("%s %v: got %d %.300q, want %d with %q", request, headers, got, answer, status, part)
	}
	return answer
}

func (s *site) get(path string) gjson.Result {
	s.t.Helper()
	return gjson.Parse(s.expect(http.StatusOK, "", "GET "+path, ""))
}

// feed is an open stream of events.
type feed struct {
	io.Closer
	t     testing.TB
	lines *bufio.Reader
}

func (s *site) listen(path string) feed {
	body := s.open("GET "+path, "").Body //nolint:bodyclose // the feed does
	s.t.Cleanup(func() { body.Close() })
	return feed{body, s.t, bufio.NewReader(body)}
}

// next returns the next event of a name whose data holds part.
func (f feed) next(name, part string) gjson.Result {
	f.t.Helper()
	for last := ""; ; {
		line, err := f.lines.ReadString('\n')
		if err != nil {
			f.t.Fatalf("no %s event with %q: %v", name, part, err)
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok && last == "event: "+name+"\n" && strings.Contains(data, part) {
			return gjson.Parse(data)
		}
		last = line
	}
}

// transcript opens the log of a signal's first run.
func transcript(t testing.TB, e *boardtest.Engine, signal string) *os.File {
	path := e.Executor().LogPath(core.RunID(signal, 1))
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.Create(path)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// has compares the JSON at each path with the text that follows it.
func has(t testing.TB, got gjson.Result, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if value := got.Get(pairs[i]).String(); value != pairs[i+1] {
			t.Errorf("%s: got %.300q, want %q", pairs[i], value, pairs[i+1])
		}
	}
}
