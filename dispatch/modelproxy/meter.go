package modelproxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/verdict"
)

// maxEvent bounds the memory for one event, or for a reply that is not streamed.
const maxEvent = 16 << 20

// Watcher follows the calls of one opening. Its methods are called from many
// goroutines, each before the caller learns what it tells.
type Watcher interface {
	// Admit may hold a call back, and refuses it by returning an error.
	Admit(ctx context.Context) error
	// Used reports a rise in a reply's tokens. The model is empty if it is unknown.
	Used(model string, tokens verdict.Tokens)
	Failed(Failure)
	// Beat reports that part of a reply has arrived.
	Beat()
}

// meter reads one reply as it passes.
type meter struct {
	io.ReadCloser
	api      *API
	watcher  Watcher
	reply    *http.Response
	streamed bool

	pending []byte
	model   string
	counted verdict.Tokens
}

func watch(reply *http.Response, api *API, w Watcher) {
	streamed := reply.StatusCode < http.StatusMultipleChoices && strings.Contains(reply.Header.Get("Content-Type"), "event-stream")
	reply.Body = &meter{ReadCloser: reply.Body, api: api, watcher: w, reply: reply, streamed: streamed}
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	m.watcher.Beat()
	for part := range bytes.Lines(p[:n]) {
		if len(m.pending) < maxEvent {
			m.pending = append(m.pending, part...)
		}
		if m.streamed && bytes.HasSuffix(part, []byte("\n")) {
			m.flush()
		}
	}
	if errors.Is(err, io.EOF) {
		m.flush()
	} else if err != nil && m.reply.Request.Context().Err() == nil {
		m.watcher.Failed(Failure{Fault: verdict.Outage, Message: "its reply broke off"})
	}
	return n, err
}

func (m *meter) flush() {
	data, isData := bytes.CutPrefix(m.pending, []byte("data:"))
	if isData || !m.streamed {
		// A reply that is not an event stream may still be a list of events.
		events := gjson.ParseBytes(data).Array()
		if len(events) == 0 {
			events = []gjson.Result{{}}
		}
		for _, event := range events {
			m.read(event)
		}
	}
	m.pending = m.pending[:0]
}

func (m *meter) read(event gjson.Result) {
	model, tokens := m.api.Usage(event)
	m.model = cmp.Or(model, m.model)
	if rise := tokens.Beyond(m.counted); rise != (verdict.Tokens{}) {
		m.counted = m.counted.Plus(rise)
		m.watcher.Used(m.model, rise)
	}
	if m.api.Failure == nil {
		return
	}
	if f, failed := m.api.Failure(m.reply.StatusCode, event); failed {
		if seconds, err := strconv.Atoi(m.reply.Header.Get("Retry-After")); err == nil && f.RetryAt.IsZero() {
			f.RetryAt = time.Now().Add(time.Duration(seconds) * time.Second)
		}
		m.watcher.Failed(f)
	}
}
