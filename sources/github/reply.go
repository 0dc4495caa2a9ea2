package github

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/internal/text"
)

const (
	maxComplaintBytes = 300
	// replayHeader marks a reply that GitHub confirmed with a 304.
	replayHeader = "X-Sentinel-Replay"
)

// reply is an answer that was read to its end. It is never changed afterwards.
type reply struct {
	code   int
	header http.Header
	body   []byte
}

// hollow reports a body that would decode without error to nothing, or not at all.
func (r *reply) hollow() bool {
	return !json.Valid(r.body) || string(bytes.TrimSpace(r.body)) == "null"
}

// complaint gathers what the reply says went wrong, fit to be shown.
func (r *reply) complaint(mask func(string) string) string {
	if r.code < 400 && !bytes.Contains(r.body, []byte(`"errors"`)) {
		return ""
	}
	var parts []string
	add := func(s string) {
		if s != "" {
			parts = append(parts, s)
		}
	}
	add(gjson.GetBytes(r.body, "message").Str)
	for _, e := range gjson.GetBytes(r.body, "errors").Array() {
		add(e.Str)
		add(e.Get("type").Str)
		add(e.Get("message").Str)
		if field := e.Get("field").Str; field != "" {
			add(field + " is " + e.Get("code").Str)
		}
	}
	return text.Cut(text.Line(mask(strings.Join(parts, ": "))), maxComplaintBytes)
}

func (r *reply) replayed() *reply {
	again := *r
	again.header = r.header.Clone()
	again.header.Set(replayHeader, "1")
	return &again
}

func (r *reply) response(req *http.Request) *http.Response {
	code, header := r.code, r.header.Clone()
	// With this header go-github would keep a second pause of its own.
	header.Del("X-RateLimit-Reset")
	// net/http repeats a write as a GET after these two, and reports success.
	if req.Method != http.MethodGet && (code == http.StatusMovedPermanently || code == http.StatusFound) {
		code = http.StatusTemporaryRedirect
	}
	return &http.Response{
		StatusCode: code, Header: header, Request: req,
		Body: io.NopCloser(bytes.NewReader(r.body)), ContentLength: int64(len(r.body)),
	}
}
