// These tests drive the built programs through their public interface.
package main

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

func TestMain(m *testing.M) {
	// Most of these tests wait for a poll more than they compute.
	_ = flag.Set("test.parallel", "6")
	rig.Main(m)
}

// noTests halves the cost of a run, where its evidence is not the point.
const noTests = `{"agent_overrides.agent_test_commands": []}`

// setUp returns a rig for a test that runs beside the others.
func setUp(t *testing.T, settings ...string) *rig.Rig {
	t.Helper()
	t.Parallel()
	return rig.New(t, settings...)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func lacks(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s holds %q:\n%s", what, part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func only[T any](t *testing.T, what string, list []T) T {
	t.Helper()
	if len(list) != 1 {
		t.Fatalf("%s: got %d, want one: %+v", what, len(list), list)
	}
	return list[0]
}

// comment returns the one comment on an issue.
func comment(t *testing.T, r *rig.Rig, issue int) string {
	t.Helper()
	return only(t, "comments", r.GitHub.Comments(issue)).Body
}

// pull returns the repository's one pull request.
func pull(t *testing.T, r *rig.Rig) githubtest.Pull {
	t.Helper()
	return only(t, "pull requests", r.GitHub.Pulls())
}

// branches returns the branches that sentinel has pushed.
func branches(r *rig.Rig) []string {
	return strings.Fields(r.Origin.Git("for-each-ref", "--format=%(refname:short)", "refs/heads/sentinel/"))
}

func outcomes(s rig.Signal) (list []string) {
	for _, a := range s.Attempts {
		list = append(list, a.Outcome)
	}
	return list
}

// onceFails is `sentinel run --once` when something must block it.
func onceFails(t *testing.T, r *rig.Rig) string {
	t.Helper()
	out, err := r.Try("run", "--once", "--speed", strconv.Itoa(r.Speed))
	if err == nil || err.Error() != "exit status 1" {
		t.Fatalf("run --once ended with %v, want exit status 1:\n%s", err, out)
	}
	return out
}

// awaitEnd returns an issue's signal once it has succeeded or failed.
func awaitEnd(r *rig.Rig, issue int) rig.Signal {
	return r.AwaitSignal(issue, "over", func(s rig.Signal) bool {
		return (s.State == "succeeded" || s.State == "failed") && len(s.Unsent) == 0
	})
}

// awaitPolls returns once the daemon has had count further chances to act.
func awaitPolls(r *rig.Rig, count int) {
	polls := func() (n int) {
		for _, req := range r.GitHub.Requests() {
			if strings.Contains(req.Path, "/issues?") && strings.Contains(req.Path, "fix") {
				n++
			}
		}
		return n
	}
	want := polls() + count
	r.Until("sentinel has polled again", func() bool { return polls() >= want })
}

// refusedIssue becomes a signal that costs no run.
func refusedIssue(r *rig.Rig) int {
	n := r.Issue()
	r.GitHub.LabelAs(githubtest.Stranger, n, rig.Fix)
	return n
}
