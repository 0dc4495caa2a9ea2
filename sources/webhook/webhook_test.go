package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

const secret = "a secret"

func sign(key, body string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func payload(fields string) string {
	return `{"repository": {"full_name": "acme/widgets"}, ` + fields + `}`
}

// deliver sends body with no length, as a chunked request has.
func deliver(key, target, event, signature, body string) (status int, poked string) {
	method, path, _ := strings.Cut(target, " ")
	r := httptest.NewRequest(method, path, io.MultiReader(strings.NewReader(body)))
	r.Header.Set("X-GitHub-Event", event)
	r.Header.Set("X-Hub-Signature-256", signature)
	w := httptest.NewRecorder()
	Handler(key, func(repo string) { poked += repo }).ServeHTTP(w, r)
	return w.Code, poked
}

func TestOnlyEventsThatMatterPoke(t *testing.T) {
	for _, tc := range []struct {
		event, body string
		pokes       bool
	}{
		{"issues", payload(`"action": "labeled"`), true},
		{"issues", "payload=" + url.QueryEscape(payload(`"action": "closed"`)), true},
		{"issue_comment", payload(`"action": "created", "comment": {"body": "/Sentinel fix"}`), true},
		{"pull_request", payload(`"action": "closed"`), true},
		{"pull_request_review", payload(`"action": "submitted"`), true},
		{"workflow_run", payload(`"action": "completed"`), true},
		{"status", payload(`"state": "failure"`), true},
		{"issues", payload(`"action": "assigned"`), false},
		{"issues", `{"action": "labeled"}`, false},
		{"issue_comment", payload(`"action": "created", "comment": {"body": "thanks"}`), false},
		{"check_run", payload(`"action": "created"`), false},
		{"status", payload(`"state": "pending"`), false},
		{"ping", payload(`"zen": "x"`), false},
		{"a_future_event", payload(`"action": "completed"`), false},
	} {
		status, poked := deliver(secret, "POST /webhook", tc.event, sign(secret, tc.body), tc.body)
		if status != http.StatusAccepted || (poked == "acme/widgets") != tc.pokes {
			t.Errorf("%s %s: got %d, and poked %q", tc.event, tc.body, status, poked)
		}
	}
}

func TestRefusals(t *testing.T) {
	body := payload(`"action": "labeled"`)
	good, large := sign(secret, body), body+strings.Repeat(" ", maxBodyBytes)
	for name, tc := range map[string]struct {
		key, target, signature, body string
		want                         int
	}{
		"unsigned":     {secret, "POST /webhook", "", body, 401},
		"empty digest": {secret, "POST /webhook", "sha256=", body, 401},
		"short digest": {secret, "POST /webhook", good[:len(good)-2], body, 401},
		"other secret": {secret, "POST /webhook", sign("other", body), body, 401},
		"changed body": {secret, "POST /webhook", good, body + " ", 401},
		"no secret":    {"", "POST /webhook", sign("", body), body, 401},
		"too large":    {secret, "POST /webhook", sign(secret, large), large, 413},
		"not JSON":     {secret, "POST /webhook", sign(secret, body[1:]), body[1:], 400},
		"GET":          {secret, "GET /webhook", good, body, 405},
		"other path":   {secret, "POST /", good, body, 404},
	} {
		if status, poked := deliver(tc.key, tc.target, "issues", tc.signature, tc.body); status != tc.want || poked != "" {
			t.Errorf("%s: got %d, and poked %q", name, status, poked)
		}
	}
}
