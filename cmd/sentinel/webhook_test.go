package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
)

const webhookSecret = "a-webhook-secret-for-tests"

// startWithWebhook starts a daemon whose schedule never comes round. The result
// delivers a label event signed with a secret, and returns the reply's status.
func startWithWebhook(t testing.TB, r *rig.Rig) (deliver func(secret string) int) {
	r.Configure(fmt.Sprintf(`{"sentinel.schedule": "@every 24h", "sentinel.webhook": {"enabled": true, "port": 0, "secret": %q}}`, webhookSecret))
	daemon := r.Start()
	var port []string
	r.Until("the listener is up", func() bool {
		port = regexp.MustCompile(`webhooks on port (\d+)`).FindStringSubmatch(daemon.Output())
		return port != nil && len(r.Events("repository.bound")) > 0
	})
	return func(secret string) int {
		body := `{"action": "labeled", "label": {"name": "agent-todo: fix"}, "repository": {"full_name": "acme/widgets"}}`
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		request, err := http.NewRequest(http.MethodPost, "http://127.0.0.1:"+port[1]+"/webhook", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("X-GitHub-Event", "issues")
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
}

func TestAWebhookBringsThePollForward(t *testing.T) {
	r := setUp(t)
	first := refusedIssue(r)
	deliver := startWithWebhook(t, r)
	r.Await(first, "refused") // so the poll at the start has read its list

	second := refusedIssue(r)
	equal(t, "a wrong signature's status", deliver("a guess"), http.StatusUnauthorized)
	equal(t, "a right signature's status", deliver(webhookSecret), http.StatusAccepted)
	r.Await(second, "refused")
}
