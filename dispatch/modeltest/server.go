// Package modeltest is a scripted stand-in for the model APIs of Anthropic, OpenAI
// and Google, on loopback, against which the real agent CLIs run. It knows nothing
// of sentinel.
package modeltest

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Key is the dummy API key that Env gives.
const Key = "modeltest-dummy-key-0123456789"

// Server answers each of an agent's requests with the next step of its script,
// and with plain text once the script has run out.
type Server struct {
	URL string

	server   *httptest.Server
	mu       sync.Mutex
	steps    []Step
	requests []Request
	arrived  chan struct{} // closed and replaced at each request
}

// Request is one call that took a step of the script.
type Request struct {
	Header http.Header
	Model  string
	Tools  []string
	// Body is the JSON as it was sent.
	Body string

	streamed bool
}

// Mentions reports whether any string in the request holds text: the system
// prompt, a message or a tool's result.
func (r Request) Mentions(text string) bool { return mentions(gjson.Parse(r.Body), text) }

func mentions(value gjson.Result, text string) (found bool) {
	if value.Type != gjson.JSON {
		return strings.Contains(value.Str, text)
	}
	value.ForEach(func(_, child gjson.Result) bool {
		found = mentions(child, text)
		return !found
	})
	return found
}

// New starts a server that plays steps in order.
func New(steps ...Step) *Server {
	s := &Server{steps: steps, arrived: make(chan struct{})}
	mux := http.NewServeMux()
	for path, api := range map[string]wire{"/v1/messages": anthropic, "/v1/responses": openAI, "/v1beta/models/{call}": google} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, api) })
	}
	s.server = httptest.NewServer(mux)
	s.URL = s.server.URL
	return s
}

// Close drops open requests and stops the server.
func (s *Server) Close() {
	s.server.CloseClientConnections()
	s.server.Close()
}

// Env points an agent, or sentinel, at the server and at nothing else.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=" + Key,
		"OPENAI_BASE_URL=" + s.URL + "/v1",
		"OPENAI_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL,
		"GEMINI_API_KEY=" + Key,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_AUTOUPDATER=1",
	}
}

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Await returns once count calls have arrived.
func (s *Server) Await(ctx context.Context, count int) error {
	for {
		s.mu.Lock()
		enough, arrived := len(s.requests) >= count, s.arrived
		s.mu.Unlock()
		if enough {
			return nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, api wire) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	request := Request{
		Header: r.Header, Model: cmp.Or(model, gjson.GetBytes(body, "model").Str), Body: string(body),
		streamed: gjson.GetBytes(body, "stream").Bool() || method == "streamGenerateContent",
	}
	for _, name := range slices.Concat(gjson.GetBytes(body, "tools.#.name").Array(), gjson.GetBytes(body, "tools.0.functionDeclarations.#.name").Array()) {
		request.Tools = append(request.Tools, name.Str)
	}
	step := s.take(request)
	if step.Until != nil {
		select {
		case <-step.Until:
		case <-r.Context().Done():
			return
		}
	}
	if step.Status == 0 {
		api.answer(w, request, step)
		return
	}
	maps.Copy(w.Header(), step.Header)
	writeJSON(w, step.Status, api.failure(step))
}

func (s *Server) take(request Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	close(s.arrived)
	s.arrived = make(chan struct{})
	if len(s.steps) == 0 {
		return Say("The script has ended.")
	}
	step := s.steps[0]
	if !step.Stay {
		s.steps = s.steps[1:]
	}
	return step
}
