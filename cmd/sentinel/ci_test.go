package main

import (
	"fmt"
	"os/exec"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

const verifyInCI = `{"sentinel.default_agent.verify": "ci", "sentinel.max_concurrent_agents": 1}`

var (
	pending = githubtest.Check{Name: "build", Result: "pending"}
	red     = githubtest.Check{Name: "build", Result: "failure", Summary: "One note is short.", Log: "line 7: wanted two lines"}
	green   = githubtest.Check{Name: "build", Result: "success"}
)

func always(check githubtest.Check) func(string) []githubtest.Check {
	return func(string) []githubtest.Check { return []githubtest.Check{check} }
}

// onBranches gives each commit the checks of the issue whose branch it is on.
func onBranches(r *rig.Rig, checks func(issue int, sha string) []githubtest.Check) {
	r.GitHub.SetCI(func(sha string) []githubtest.Check {
		var issue int
		branch, _ := exec.Command("git", "--git-dir", r.Origin.Dir, "for-each-ref", "--contains", sha, "--format=%(refname)").Output()
		_, _ = fmt.Sscanf(string(branch), "refs/heads/sentinel/%d", &issue)
		return checks(issue, sha)
	})
}

func TestCIFailureGetsFollowUpsAcrossRestarts(t *testing.T) {
	r := setUp(t, noTests, verifyInCI)
	r.Speed = 20
	r.GitHub.SetCI(always(pending))
	mended, hopeless := r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.Once()
	same(t, "states, with one slot", []string{r.Signal(mended).State, r.Signal(hopeless).State}, "watching", "watching")
	equal(t, "comments while CI runs", len(r.GitHub.Comments(mended)), 0)
	branch := r.Signal(mended).Branch
	first := r.Origin.Git("rev-parse", branch)
	lacks(t, "the commit", message(r, first), "[skip ci]")

	onBranches(r, func(issue int, sha string) []githubtest.Check {
		if issue == mended && sha != first {
			return []githubtest.Check{green}
		}
		return []githubtest.Check{red}
	})
	r.Start()
	same(t, "attempts", outcomes(r.Await(mended, "succeeded")), "succeeded")
	contains(t, "the follow-up's prompt", r.Prompt(mended), red.Name, red.Summary, red.Log)
	equal(t, "its parent", r.Origin.Git("rev-parse", branch+"^"), first)
	contains(t, "the comment", comment(t, r, mended), "CI passed")

	s := r.Await(hopeless, "failed")
	same(t, "ci and the pull request", []string{s.CI, s.PullState}, "failed", "draft")
	contains(t, "the comment", comment(t, r, hopeless), "stays open")
	equal(t, "runs", len(r.Runs()), 2+4)
	for _, run := range r.Runs() {
		equal(t, "a run", run, rig.Run{Issue: run.Issue, Attempt: 1, Model: "junior"})
	}
	equal(t, "pull requests", len(r.GitHub.Pulls()), 2)
}

func TestCIOutcomes(t *testing.T) {
	r := setUp(t, noTests, verifyInCI)
	absent, conflict, endless, builtOn := r.Issue(rig.Fix), r.Issue(rig.Fix), r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.Once() // its one poll comes before there is any CI to read
	for _, pr := range r.GitHub.Pulls() {
		if pr.Head == r.Signal(conflict).Branch {
			r.GitHub.MarkConflict(pr.Number)
		}
	}
	// A person's push often cancels the run on the commit before it.
	person := pushAsPerson(t, r, r.Signal(builtOn).Branch)
	onBranches(r, func(issue int, sha string) []githubtest.Check {
		switch {
		case sha == person:
			return []githubtest.Check{green}
		case issue == builtOn:
			return []githubtest.Check{{Name: "build", Result: "cancelled"}}
		case issue == endless:
			return []githubtest.Check{pending}
		}
		return nil
	})
	r.Speed = 10000 // no agent is left to run out of time
	r.Start()

	for n, want := range map[int]struct{ ci, state, says string }{
		absent:   {"none", "succeeded", "no CI"},
		conflict: {"conflict", "failed", "conflict"},
		endless:  {"timed_out", "failed", "did not finish"},
		builtOn:  {"passed", "succeeded", "CI passed"},
	} {
		s := awaitEnd(r, n)
		same(t, "ci, state and pull request", []string{s.CI, s.State, s.PullState}, want.ci, want.state, "draft")
		contains(t, "the comment", comment(t, r, n), want.says)
	}
	equal(t, "runs", len(r.Runs()), 4)
}
