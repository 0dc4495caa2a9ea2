package main

import (
	"fmt"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

func TestRepoNarrowsListsAndSettlesNumbers(t *testing.T) {
	r := setUp(t, noTests)
	gadgets := addRepo(t, r, "gadgets", gittest.Files{"notes/README": ""})
	r.Configure(fmt.Sprintf(`{"repo-alias": {"g": %q}, "sentinel.repos": ["g", "acme/missing"]}`, gadgets.address))
	r.Agent("repair")
	r.Issue(rig.Fix)
	gadgets.label()
	onceFails(t, r)
	fails := func(want string, args ...string) {
		t.Helper()
		out, err := r.Try(args...)
		equal(t, fmt.Sprint(args, " failed"), err != nil, true)
		contains(t, fmt.Sprint(args), out, want)
	}

	fails("#1 is ambiguous", "show", "1")
	fails("--repo", "retry", "1")
	fails("not served", "status", "--repo", "acme/other")
	fails("repo-alias", "stats", "--repo", "nonsense")
	fails("leave one out", "show", "acme/widgets#1", "--repo", "g")
	for _, args := range [][]string{
		{"show", "1", "--repo", "G"}, {"show", "1", "-R", "Acme/Gadgets"}, {"show", "g#1"}, {"show", "https://github.com/acme/gadgets/issues/1"},
		{"--repo", "https://github.com/acme/gadgets.git", "status"}, {"status", "--json", "-R", "g"}, {"events", "-R", "g"}, {"events", "--json", "-R", "g"},
	} {
		out := r.Sentinel(args...)
		contains(t, fmt.Sprint(args), out, "Elsewhere")
		lacks(t, fmt.Sprint(args), out, "A note is missing", "acme/missing")
	}
	contains(t, "all stats", r.Sentinel("stats"), "2 succeeded")
	contains(t, "one repository's stats", r.Sentinel("stats", "-R", "g"), "1 succeeded")
	contains(t, "a command for the whole", r.Sentinel("playbook", "list", "-R", "g"), "as a whole")
	contains(t, "completions", r.Sentinel("__complete", "status", "--repo", ""), "g\n", "acme/gadgets\n")

	n := gadgets.AddIssue(githubtest.Issue{Title: "By hand"})
	r.Sentinel("kickoff", "--issue", fmt.Sprint(n), "--repo", "g", "--speed", "200")
	equal(t, "its pull requests", len(gadgets.Pulls()), 2)

	equal(t, "outages", len(r.Status().Problems), 1)
	r.Configure(`{"sentinel.repos": ["g"]}`)
	equal(t, "outages once the address is gone", len(r.Status().Problems), 0)
}
