package main

import (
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

func TestCIFailureGetsAFollowUpAcrossRestarts(t *testing.T) {
	r := setUp(t, verifyInCI)
	r.Speed = 10
	r.GitHub.SetCI(always(pending))
	n, other := r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.Once()
	same(t, "states, with one slot", []string{r.Signal(n).State, r.Signal(other).State}, "watching", "watching")
	equal(t, "comments while CI runs", len(r.GitHub.Comments(n)), 0)
	branch := r.Signal(n).Branch
	first := r.Origin.Git("rev-parse", branch)
	lacks(t, "the commit", message(r, first), "[skip ci]")

	r.GitHub.SetCI(func(sha string) []githubtest.Check {
		if sha == first {
			return []githubtest.Check{red}
		}
		return []githubtest.Check{green}
	})
	r.Start()
	s := r.Await(n, "succeeded")
	same(t, "attempts", outcomes(s), "succeeded")
	equal(t, "the follow-up", r.Runs()[2], rig.Run{Issue: n, Attempt: 1, Model: "junior"})
	contains(t, "its prompt", r.Prompt(n), red.Name, red.Summary, red.Log)
	equal(t, "its parent", r.Origin.Git("rev-parse", branch+"^"), first)
	contains(t, "the comment", comment(t, r, n), "CI passed")
	equal(t, "pull requests", len(r.GitHub.Pulls()), 2)
}

func TestCIOutcomes(t *testing.T) {
	t.Parallel()
	for ci, c := range map[string]struct {
		checks      func(string) []githubtest.Check
		speed, runs int
		state, says string
	}{
		"failed":    {always(red), 100, 4, "failed", "stays open"},
		"none":      {nil, 200, 1, "succeeded", "no CI"},
		"conflict":  {nil, 1, 1, "failed", "conflict"},
		"timed_out": {always(pending), 200, 1, "failed", "did not finish"},
	} {
		t.Run(ci, func(t *testing.T) {
			r := setUp(t, verifyInCI)
			r.Speed = c.speed
			if c.checks != nil {
				r.GitHub.SetCI(c.checks)
			}
			n := r.Issue(rig.Fix)
			r.Once()
			switch ci {
			case "conflict":
				r.GitHub.MarkConflict(pull(t, r).Number)
			case "timed_out":
				r.Speed = 10000 // no agent is left to run out of time
			}
			r.Start()

			equal(t, "ci", r.Await(n, c.state).CI, ci)
			contains(t, "the comment", comment(t, r, n), c.says)
			equal(t, "runs", len(r.Runs()), c.runs)
			equal(t, "closed", pull(t, r).Closed, false)
		})
	}
}

// A push often cancels the run on the commit before it.
func TestCIIsReadOnAPersonsLaterCommit(t *testing.T) {
	r := setUp(t, verifyInCI)
	r.Speed = 10
	r.GitHub.SetCI(always(pending))
	n := r.Issue(rig.Fix)
	r.Once()
	person := pushAsPerson(t, r, pull(t, r).Head)
	r.GitHub.SetCI(func(sha string) []githubtest.Check {
		if sha == person {
			return []githubtest.Check{green}
		}
		return []githubtest.Check{{Name: "build", Result: "cancelled"}}
	})
	r.Once()
	equal(t, "ci", r.Signal(n).CI, "passed")
	equal(t, "runs", len(r.Runs()), 1)
}
