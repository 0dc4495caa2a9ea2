package labels

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/github"
	"sentinel/sources/github/githubtest"
)

const (
	fix       = "agent-todo: fix"
	replicate = "agent-todo: replicate"

	stranger   = githubtest.Stranger
	maintainer = githubtest.Maintainer
)

// servers are the kinds of server that a poll must be right on.
var servers = map[string]githubtest.Options{
	"github":  {},
	"no feed": {Without: githubtest.Feed | githubtest.Aliases, LabelsTouch: true},
	"bare":    {Without: githubtest.Feed | githubtest.GraphQL | githubtest.ETags | githubtest.Filters, LabelsTouch: true},
}

// world is a server, a source, and as much of a ledger as the source needs.
type world struct {
	*githubtest.Server
	t      testing.TB
	source *Source
	trust  config.Trust
	file   string
	known  map[sources.Key]int64
}

func newWorld(t testing.TB, o githubtest.Options) *world {
	w := &world{Server: githubtest.New(o), t: t, file: filepath.Join(t.TempDir(), "cache.json"), known: map[sources.Key]int64{}}
	t.Cleanup(w.Close)
	w.restart()
	return w
}

func onEveryServer(t *testing.T, test func(*testing.T, *world)) {
	for name, o := range servers {
		t.Run(name, func(t *testing.T) { test(t, newWorld(t, o)) })
	}
}

func (w *world) restart() {
	client, err := github.New(github.Options{API: w.URL, Owner: "acme", Repo: "widgets", Token: w.Token, Speed: 100_000})
	if err != nil {
		w.t.Fatal(err)
	}
	w.source = New(client, Options{
		Labels: []string{replicate, fix}, Trust: w.trust, CacheFile: w.file,
		Known: func(k sources.Key) int64 { return w.known[k] },
	})
}

// add opens a stranger's issue with labels.
func (w *world) add(labels ...string) int {
	return w.AddIssue(githubtest.Issue{Title: "title", Body: "body", Labels: labels})
}

func (w *world) try(active ...sources.Key) (all sources.Batch, err error) {
	err = w.source.Poll(w.t.Context(), active, func(b sources.Batch) error {
		for _, t := range b.Triggers {
			if t.Waiting == "" {
				w.known[t.Key] = t.EventID
			}
		}
		all.Triggers, all.Gone = append(all.Triggers, b.Triggers...), append(all.Gone, b.Gone...)
		return nil
	})
	return all, err
}

func (w *world) poll(active ...sources.Key) sources.Batch {
	w.t.Helper()
	b, err := w.try(active...)
	if err != nil {
		w.t.Fatal(err)
	}
	return b
}

// want polls, and expects triggers that may run for exactly these issues.
func (w *world) want(issues ...int) []sources.Trigger {
	w.t.Helper()
	triggers := w.poll().Triggers
	var got []int
	for _, t := range triggers {
		if got = append(got, t.Issue); t.Refusal+t.Waiting != "" {
			w.t.Fatalf("issue %d: %s%s", t.Issue, t.Refusal, t.Waiting)
		}
	}
	if !slices.Equal(got, issues) {
		w.t.Fatalf("triggered %v, want %v", got, issues)
	}
	return triggers
}

func (w *world) wantFree() {
	w.t.Helper()
	before, requests := w.QuotaUsed(), len(w.Requests())
	if w.want(); w.QuotaUsed() != before {
		w.t.Fatalf("an idle poll used quota: %s", fmt.Sprint(w.Requests()[requests:]))
	}
}
