package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

type news struct {
	ID                    int
	Event, Text, Evidence string
	PullRequest           string `json:"pull_request"`
}

// inbox is a webhook's far end. It answers with status until that is 0.
type inbox struct {
	url    string
	mu     sync.Mutex
	status int
	got    []news
}

func newInbox(t *testing.T, status int) *inbox {
	in := &inbox{status: status}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		in.mu.Lock()
		defer in.mu.Unlock()
		var n news
		if in.status != 0 {
			w.WriteHeader(in.status)
		} else if json.NewDecoder(r.Body).Decode(&n) == nil {
			in.got = append(in.got, n)
		}
	}))
	t.Cleanup(server.Close)
	in.url = server.URL + "/services/a-secret-path"
	return in
}

// recovered makes the inbox work, and returns what it has had.
func (in *inbox) recovered() []news {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.status = 0
	return in.got
}

func notifying(inboxes ...*inbox) string {
	var urls []string
	for _, in := range inboxes {
		urls = append(urls, in.url)
	}
	list, _ := json.Marshal(urls)
	return fmt.Sprintf(`{"sentinel.notifications": {"enabled": true, "webhook_urls": %s}, "sentinel.escalation.enabled": false}`, list)
}

func TestNotificationsOutlastAnOutageAndHoldNothingUp(t *testing.T) {
	up, down, gone := newInbox(t, 0), newInbox(t, http.StatusBadGateway), newInbox(t, http.StatusNotFound)
	r := setUp(t, notifying(up, down, gone), `{"sentinel.max_concurrent_agents": 1}`)
	r.Agent(`[ "$SENTINEL_ISSUE" = 1 ] && fix`)
	fixed := r.GitHub.AddIssue(githubtest.Issue{Title: "Tell <!channel> and @here", Labels: []string{rig.Fix}})
	failed := r.Issue(rig.Fix)
	daemon := r.Start()
	r.Await(fixed, "succeeded")
	r.Await(failed, "failed")
	r.Until("all but the failing destination's are done", func() bool { return len(r.Events("notification.ended")) == 4 })
	daemon.Kill()

	down.recovered()
	r.Once()
	equal(t, "notifications to the sound destination", len(up.recovered()), 2)
	for _, in := range []*inbox{up, down} {
		got := map[string]news{}
		for _, n := range in.recovered() {
			got[n.Event] = n
		}
		// One that the kill cut off may come again, under the same id.
		for _, n := range in.recovered() {
			equal(t, "a repeat", n, got[n.Event])
		}
		equal(t, "kinds of notification", len(got), 2)
		same(t, "the result", []string{got["succeeded"].Evidence, got["succeeded"].PullRequest}, "proven", pull(t, r).URL)
		lacks(t, "its text", got["succeeded"].Text, "<!channel>", "@here")
		contains(t, "the failure", got["failed"].Text, "acme/widgets#2 failed")
	}
	ledger, err := os.ReadFile(filepath.Join(r.State, "ledger.db"))
	must(t, err)
	lacks(t, "the ledger and the log", string(ledger)+daemon.Output(), "a-secret-path")
}
