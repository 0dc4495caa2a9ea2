package labels

import (
	"path/filepath"
	"slices"
	"testing"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/github/githubtest"
	"sentinel/sources/sourcetest"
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
	known  sourcetest.Ledger
}

func newWorld(t testing.TB, o githubtest.Options) *world {
	w := &world{Server: githubtest.New(o), t: t, file: filepath.Join(t.TempDir(), "cache.json"), known: sourcetest.Ledger{}}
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
	client := sourcetest.Client(w.t, w.Server)
	w.source = New(client, Options{
		Labels: []string{replicate, fix}, Trust: w.trust, CacheFile: w.file,
		Known: func(k sources.Key) int64 { return w.known[k] },
	})
}

// add opens a stranger's issue with labels.
func (w *world) add(labels ...string) int {
	return w.AddIssue(githubtest.Issue{Title: "title", Body: "body", Labels: labels})
}

func (w *world) try(active ...sources.Key) (sources.Batch, error) {
	return w.known.Try(w.t.Context(), w.source, active...)
}

func (w *world) poll(active ...sources.Key) sources.Batch {
	w.t.Helper()
	return w.known.Poll(w.t, w.source, active...)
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
	w.known.Free(w.t, w.Server, w.source)
}
