package modelproxy

import (
	"bufio"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/verdict"
)

const (
	secret  = "decoy-secret-0123456789"
	apiKey  = "MODEL_KEY"
	baseURL = "MODEL_URL"
)

var testAPI = API{
	Keys:   []Key{Bearer("MODEL_TOKEN"), {Variable: apiKey, Header: "X-Api-Key"}, Bearer("MODEL_LOGIN")},
	Obtain: "set " + apiKey, BaseURL: baseURL, Upstream: "https://model.test",
	Paths: []string{"/v1/messages", "/v1/messages/count_tokens", "/models/*:ask"}, FreePath: "/models",
	Usage: func(event gjson.Result) (string, verdict.Tokens) {
		return event.Get("model").Str, verdict.Tokens{Input: event.Get("in").Int(), Output: event.Get("out").Int()}
	},
	Failure: func(status int, event gjson.Result) (Failure, bool) {
		return Failure{Fault: FaultOf(status)}, status != http.StatusOK || event.Get("error").Exists()
	},
}

// tally is a Watcher that keeps what it is told.
type tally struct {
	refusal error

	mu       sync.Mutex
	tokens   verdict.Tokens
	failures []Failure
}

func (w *tally) Admit(context.Context) error { return w.refusal }
func (w *tally) Beat()                       {}

func (w *tally) Used(_ string, tokens verdict.Tokens) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tokens = w.tokens.Plus(tokens)
}

func (w *tally) Failed(f Failure) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures = append(w.failures, f)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startWith(t *testing.T, env ...string) *Proxy {
	t.Helper()
	c, err := testAPI.Credential(env)
	must(t, err)
	p, err := Start(c)
	must(t, err)
	t.Cleanup(func() { p.Close() })
	p.Open(new(tally))
	return p
}

func startBefore(t *testing.T, upstream http.HandlerFunc) *Proxy {
	t.Helper()
	server := httptest.NewServer(upstream)
	t.Cleanup(server.Close)
	return startWith(t, apiKey+"="+secret, baseURL+"="+server.URL+"/gateway/")
}

func request(t *testing.T, p *Proxy, method, path, token string) *http.Request {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, p.address+path, strings.NewReader("question"))
	must(t, err)
	r.Header.Set("X-Api-Key", token)
	return r
}

// send returns the whole reply as text, beginning with its status. It follows no
// redirect.
func send(t *testing.T, r *http.Request) string {
	t.Helper()
	reply, err := new(http.Transport).RoundTrip(r)
	must(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must(t, err)
	return fmt.Sprint(reply.StatusCode, " ", reply.Header, " ", string(body))
}

func ask(t *testing.T, p *Proxy) string {
	t.Helper()
	return send(t, request(t, p, http.MethodPost, "/v1/messages", p.token))
}

func TestOnlyInferenceWithTheTokenIsForwarded(t *testing.T) {
	seen := make(chan string, 20)
	p := startBefore(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- fmt.Sprintf("%s %s %s%s", r.URL, body, r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
	})
	other := startBefore(t, nil)
	for _, c := range []struct{ method, path, token, status string }{
		{"POST", "/v1/messages?beta=true", p.token, "200"},
		{"POST", "/v1/messages/count_tokens", p.token, "200"},
		{"POST", "/models/big:ask", p.token, "200"},
		{"POST", "/models/..%2Ffiles:ask", p.token, "403"},
		{"POST", "/v1/messages", "", "401"},
		{"POST", "/v1/messages", other.token, "401"},
		{"GET", "/v1/messages", p.token, "403"},
		{"POST", "/v1/messages/batches", p.token, "403"},
		{"POST", "/v1/messages/../files", p.token, "403"},
		{"POST", "/v1%2Fmessages", p.token, "403"},
		{"POST", "/v1/organizations/api_keys", p.token, "403"},
	} {
		r := request(t, p, c.method, c.path, c.token)
		r.Host = strings.TrimPrefix(other.address, "http://")
		r.Header.Set("Authorization", "Bearer the-agents-own")
		if got := send(t, r); !strings.HasPrefix(got, c.status) {
			t.Errorf("%+v: got %s", c, got)
		}
		if c.status == "200" {
			if got, want := <-seen, "/gateway"+c.path+" question "+secret; got != want {
				t.Errorf("upstream got %q; want %q", got, want)
			}
		}
	}
	if len(seen) > 0 {
		t.Errorf("forwarded: %s", <-seen)
	}
}

func TestRepliesStreamUntilTheProxyIsClosed(t *testing.T) {
	var calls atomic.Int32
	p := startBefore(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintln(w, "event")
		if calls.Add(1) == 1 {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	})
	shut := p.Open(new(tally))
	reply, err := http.DefaultClient.Do(request(t, p, http.MethodPost, "/v1/messages", p.token))
	must(t, err)
	defer reply.Body.Close()
	_, err = bufio.NewReader(reply.Body).ReadString('\n')
	must(t, err)

	shut()
	if _, err := io.ReadAll(reply.Body); err == nil {
		t.Error("a cut stream ended as if whole")
	}
	if got := ask(t, p); !strings.HasPrefix(got, "403") || calls.Load() != 1 {
		t.Errorf("while closed: %s", got)
	}
	p.Open(&tally{refusal: errors.New("no budget")})
	if got := ask(t, p); !strings.Contains(got, "no budget") || calls.Load() != 1 {
		t.Errorf("a refused call: %s", got)
	}
	p.Open(new(tally))
	if got := ask(t, p); !strings.HasPrefix(got, "200") {
		t.Errorf("reopened: %s", got)
	}
}

func TestTheSecretDoesNotComeBack(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for _, status := range []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusTemporaryRedirect} {
		got := ask(t, startBefore(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", elsewhere.URL)
			w.Header().Set("Retry-After", "77")
			w.Header().Set("X-Echo", r.Header.Get("X-Api-Key"))
			http.Error(w, "bad key "+r.Header.Get("X-Api-Key"), status)
		}))
		if strings.Contains(got, secret) || !strings.HasPrefix(got, fmt.Sprint(status)) || !strings.Contains(got, "bad key") || !strings.Contains(got, "[77]") {
			t.Errorf("got %s", got)
		}
	}
}

func TestAPlaceholderKeyGarblesNoReply(t *testing.T) {
	local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") }))
	defer local.Close()
	if got := ask(t, startWith(t, apiKey+"=x", baseURL+"="+local.URL)); !strings.Contains(got, "text/event-stream") {
		t.Errorf("got %s", got)
	}
}

func TestAnOutageMayBeRetried(t *testing.T) {
	got := ask(t, startBefore(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	if !strings.HasPrefix(got, "502") || strings.Contains(got, "Should-Retry") || !strings.Contains(got, "api_error") {
		t.Errorf("got %s", got)
	}
}

func TestAHugeRequestIsRefusedUnread(t *testing.T) {
	p := startBefore(t, func(http.ResponseWriter, *http.Request) { t.Error("forwarded") })
	r, w := request(t, p, http.MethodPost, "/v1/messages", p.token), httptest.NewRecorder()
	r.ContentLength = maxRequest + 1
	if p.serve(w, r); w.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", w.Code)
	}
}

func TestTheDaemonsProxyAndCertificatesAreUsed(t *testing.T) {
	answer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "for ", r.Host) })
	via, private := httptest.NewServer(answer), httptest.NewTLSServer(answer)
	defer via.Close()
	defer private.Close()
	if got := ask(t, startWith(t, apiKey+"="+secret, baseURL+"=http://model.test", "http_proxy="+via.URL)); !strings.HasSuffix(got, "for model.test") {
		t.Errorf("got %s", got)
	}
	roots := filepath.Join(t.TempDir(), "roots.pem")
	must(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}), 0o600))
	if got := ask(t, startWith(t, apiKey+"="+secret, baseURL+"="+private.URL, "NODE_EXTRA_CA_CERTS="+roots)); !strings.HasPrefix(got, "200") {
		t.Errorf("got %s", got)
	}
}

func TestRepliesAreMetered(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		kind, body string
		tokens     verdict.Tokens
		fault      verdict.Fault
	}{
		"running totals": {200, "text/event-stream", "event: a\r\ndata: {\"in\":7,\"out\":1}\r\n\r\n: {\"in\":99}\ndata:{\"out\":5}\n\ndata: [DONE]", verdict.Tokens{Input: 7, Output: 5}, ""},
		"one reply":      {200, "application/json", "{\n\"in\": 7,\n\"out\": 5\n}", verdict.Tokens{Input: 7, Output: 5}, ""},
		"list of events": {200, "application/json", `[{"in":7,"out":1},{"in":7,"out":5}]`, verdict.Tokens{Input: 7, Output: 5}, ""},
		"late error":     {200, "text/event-stream", "data: {\"in\":7}\n\ndata: {\"error\":{}}\n\n", verdict.Tokens{Input: 7}, verdict.Outage},
		"error page":     {503, "text/html", "<h1>Down</h1>\n", verdict.Tokens{}, verdict.Outage},
		"error, no body": {429, "text/event-stream", "", verdict.Tokens{}, verdict.Quota},
	} {
		w := new(tally)
		reply := &http.Response{
			StatusCode: c.status, Header: http.Header{"Content-Type": {c.kind}, "Retry-After": {"3600"}},
			Body: io.NopCloser(iotest.OneByteReader(strings.NewReader(c.body))),
		}
		watch(reply, &testAPI, w)
		passed, err := io.ReadAll(reply.Body)
		must(t, err)
		if string(passed) != c.body || w.tokens != c.tokens || len(w.failures) != min(len(c.fault), 1) {
			t.Fatalf("%s: passed %q, counted %+v, failures %+v", name, passed, w.tokens, w.failures)
		}
		if c.fault != "" && (w.failures[0].Fault != c.fault || time.Until(w.failures[0].RetryAt) < time.Minute) {
			t.Errorf("%s: %+v", name, w.failures)
		}
	}
}

func TestTryFailsOnlyOnARefusal(t *testing.T) {
	for status, refused := range map[int]bool{200: false, 404: false, 500: false, 401: true, 403: true} {
		p := startBefore(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/gateway/models" || r.Header.Get("X-Api-Key") != secret {
				t.Errorf("asked for %s with %v", r.URL, r.Header)
			}
			w.WriteHeader(status)
		})
		if err := p.credential.Try(t.Context()); (err != nil) != refused {
			t.Errorf("%d: %v", status, err)
		}
	}
}

func TestCredential(t *testing.T) {
	c, err := testAPI.Credential([]string{"MODEL_LOGIN=other", apiKey + "= " + secret + "\r\n", "MODEL_TOKEN="})
	must(t, err)
	if c.secret != secret || c.upstream.String() != testAPI.Upstream || fmt.Sprintf("%+v", c) != apiKey {
		t.Errorf("got %#v", c)
	}
	if _, err := testAPI.Credential(nil); err == nil || !strings.Contains(err.Error(), testAPI.Obtain) {
		t.Errorf("got %v", err)
	}
	for _, bad := range []string{apiKey + "=a\n" + secret, baseURL + "=model.test", baseURL + "=ftp://model.test", baseURL + "=https://me:" + secret + "@model.test"} {
		name, _, _ := strings.Cut(bad, "=")
		if _, err := testAPI.Credential([]string{apiKey + "=key", bad}); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}
