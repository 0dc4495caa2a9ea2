// Package webhook lets GitHub ask for an early poll. It owns the check of a
// delivery's signature. It must not hand on anything from a delivery but the
// repository's name: the poll decides what happened, and who may ask for it.
package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxBodyBytes is far above the size of any event that matters.
	maxBodyBytes = 2 << 20
	// maxDeliveries bounds the memory that unsigned bodies can take.
	maxDeliveries = 32
)

// Handler serves POST /webhook. It calls poke, which must not block, with the
// owner/name of a repository where something that matters has happened.
// Without a secret it refuses every delivery.
func Handler(secret string, poke func(repo string)) http.Handler {
	reading := make(chan struct{}, maxDeliveries)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /webhook", func(w http.ResponseWriter, r *http.Request) {
		select {
		case reading <- struct{}{}:
			defer func() { <-reading }()
		case <-r.Context().Done():
			return
		}
		payload, refusal := receive(w, r, secret)
		if refusal != 0 {
			http.Error(w, explain(refusal), refusal)
			return
		}
		if repo := gjson.Get(payload, "repository.full_name").Str; repo != "" && matters(r.Header.Get("X-GitHub-Event"), payload) {
			poke(repo)
		}
		w.WriteHeader(http.StatusAccepted)
	})
	return mux
}

// receive returns a delivery's JSON, or the status with which to refuse it.
func receive(w http.ResponseWriter, r *http.Request, secret string) (payload string, refusal int) {
	if r.ContentLength > maxBodyBytes {
		return "", http.StatusRequestEntityTooLarge
	}
	digits, named := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if secret == "" || !named || err != nil {
		return "", http.StatusUnauthorized
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return "", http.StatusRequestEntityTooLarge
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	if err != nil || !hmac.Equal(signature, mac.Sum(nil)) {
		return "", http.StatusUnauthorized
	}
	payload = string(body)
	// A form is what GitHub's settings page chooses at first.
	if form, ok := strings.CutPrefix(payload, "payload="); ok {
		payload, _ = url.QueryUnescape(form)
	}
	if !gjson.Valid(payload) {
		return "", http.StatusBadRequest
	}
	return payload, 0
}

// explain is shown on GitHub's page of recent deliveries.
func explain(refusal int) string {
	switch refusal {
	case http.StatusUnauthorized:
		return "X-Hub-Signature-256 is missing or wrong; give the webhook the same secret as sentinel"
	case http.StatusRequestEntityTooLarge:
		return "the delivery is over 2 MiB; the next poll finds what it was about"
	}
	return "the delivery is not JSON"
}

// matters reports whether a poll could find anything because of an event.
func matters(event, payload string) bool {
	did := func(actions ...string) bool { return slices.Contains(actions, gjson.Get(payload, "action").Str) }
	switch event {
	case "issues":
		return did("opened", "reopened", "labeled", "unlabeled", "closed", "deleted", "transferred")
	case "issue_comment":
		return did("created") && strings.Contains(strings.ToLower(gjson.Get(payload, "comment.body").Str), "/sentinel")
	case "pull_request":
		return did("closed", "reopened", "ready_for_review")
	case "pull_request_review":
		return did("submitted")
	case "workflow_run", "check_suite", "check_run":
		return did("completed")
	case "status":
		return gjson.Get(payload, "state").Str != "pending"
	}
	return false
}
