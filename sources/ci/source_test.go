package ci

import (
	"path/filepath"
	"strings"
	"testing"

	"sentinel/sources"
	"sentinel/sources/github/githubtest"
	"sentinel/sources/sourcetest"
)

type run = githubtest.Run

var key = sources.Key{Source: "ci", Name: "ci.yml", Label: "ci: general"}

type world struct {
	*githubtest.Server
	t      *testing.T
	source *Source
	ledger sourcetest.Ledger
	file   string
}

func newWorld(t *testing.T, without githubtest.Feature) *world {
	hub := githubtest.New(githubtest.Options{DefaultBranch: "trunk", Without: without})
	t.Cleanup(hub.Close)
	w := &world{Server: hub, t: t, ledger: sourcetest.Ledger{}, file: filepath.Join(t.TempDir(), "c.json")}
	w.restart()
	return w
}

func (w *world) restart(workflows ...string) {
	w.source = New(sourcetest.Client(w.t, w.Server), Options{Workflows: workflows, CacheFile: w.file, Known: w.ledger.Known})
}

func (w *world) want(id int64) sources.Trigger {
	w.t.Helper()
	triggers := w.ledger.Poll(w.t, w.source).Triggers
	if len(triggers) != 1 || triggers[0].EventID != id {
		w.t.Fatalf("got %+v, want run %d", triggers, id)
	}
	return triggers[0]
}

func TestAFailureTriggersOnce(t *testing.T) {
	w := newWorld(t, 0)
	w.AddRun(run{Result: "failure", Commit: "older"})
	got := w.want(w.AddRun(run{Result: "failure", Commit: "abc123", Log: "FAIL TestCart\n##[error]exit 1\ncleaning up\n"}))
	if got.Key != key || got.Revision != "abc123" || !got.Yields || got.Title != "CI fails on trunk" ||
		!strings.HasSuffix(got.Body, "FAIL TestCart\n##[error]exit 1") || !strings.Contains(got.URL, "/actions/runs/") {
		t.Errorf("got %+v", got)
	}
	// The ledger does not record a trigger that yields.
	clear(w.ledger)
	w.ledger.Free(t, w.Server, w.source, key)
	w.restart()
	w.ledger.Quiet(t, w.source)
	w.want(w.AddRun(run{Result: "timed_out", Event: "schedule"}))

	w.file = ""
	w.restart()
	w.ledger.Quiet(t, w.source)
}

func TestRunsThatDoNotCount(t *testing.T) {
	for _, without := range []githubtest.Feature{0, githubtest.Filters} {
		w := newWorld(t, without)
		w.DisableWorkflow("Old")
		for _, r := range []run{
			{Result: "failure", Event: "pull_request", Fork: true},
			{Result: "failure", Event: "pull_request_target"},
			{Result: "failure", Fork: true},
			{Result: "failure", Branch: "topic"},
			{Result: "failure", Workflow: "Old"},
			{Result: "cancelled"}, {Result: "startup_failure"}, {Result: "pending"},
		} {
			w.AddRun(r)
			w.ledger.Quiet(t, w.source)
		}
		w.AddRun(run{Result: "failure", Event: "schedule"})
		w.AddRun(run{Result: "success"})
		w.ledger.Quiet(t, w.source)
		w.ledger.Free(t, w.Server, w.source)
	}
}

func TestALaterRunIsAwaited(t *testing.T) {
	w := newWorld(t, 0)
	failed, later := w.AddRun(run{Result: "failure"}), w.AddRun(run{Result: "pending"})
	w.ledger.Quiet(t, w.source)
	w.SetResult(later, "cancelled")
	w.want(failed)
}

func TestGoneOnlyWhenItPassesAgain(t *testing.T) {
	w := newWorld(t, 0)
	w.AddRun(run{Result: "success"})
	failed := w.AddRun(run{Result: "failure"})
	w.want(failed)
	w.AddRun(run{Result: "success", Workflow: "Lint"})
	w.AddRun(run{Result: "success", Fork: true})
	w.SetResult(failed, "pending")
	w.ledger.Quiet(t, w.source, key)
	w.SetResult(failed, "success")
	w.AddRun(run{Result: "pending"})
	if got := w.ledger.Poll(t, w.source, key).Gone; len(got) != 1 || got[0].Key != key {
		t.Errorf("got %+v", got)
	}
}

func TestABusyWorkflowDoesNotHideAPass(t *testing.T) {
	w := newWorld(t, 0)
	w.AddRun(run{Result: "failure"})
	w.AddRun(run{Result: "success", Event: "schedule"})
	w.ledger.Quiet(t, w.source)
	for range 100 {
		w.AddRun(run{Result: "success", Event: "schedule", Workflow: "Ping"})
	}
	w.ledger.Quiet(t, w.source)
}

func TestOnlyTheNamedWorkflows(t *testing.T) {
	for _, name := range []string{"LINT", "lint.yml", ".github/workflows/lint.yml"} {
		w := newWorld(t, 0)
		w.restart(name)
		w.AddRun(run{Result: "failure"})
		w.want(w.AddRun(run{Result: "failure", Workflow: "Lint"}))
	}
}

func TestFaults(t *testing.T) {
	w := newWorld(t, 0)
	id := w.AddRun(run{Result: "failure"})
	for path, status := range map[string]int{"/jobs": 502, "/actions/runs?": 403, "/widgets": 404} {
		lift := w.Inject(githubtest.Fault{Kind: githubtest.Refuse, Path: path, Status: status})
		if got, err := w.ledger.Try(t.Context(), w.source); err == nil || len(got.Triggers) > 0 {
			t.Errorf("%d for %s gave %+v, %v", status, path, got, err)
		}
		lift()
	}
	w.want(id)
}
