package main

import (
	"net/http"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/dispatch/modeltest"
	"sentinel/internal/git/gittest"
)

const fixByHand = `echo "grep -q fixed notes/1" >tests/issue_1.sh && echo fixed >notes/1`

// setUpClaude leaves Claude Code time to start on a busy machine.
func setUpClaude(t *testing.T, steps ...modeltest.Step) (*rig.Rig, *modeltest.Server) {
	t.Helper()
	r := setUp(t)
	r.Speed = 50
	return r, r.Claude(steps...)
}

func TestClaudeFromLabelToPullRequest(t *testing.T) {
	r, model := setUpClaude(t,
		modeltest.Bash("git reset --hard"),
		modeltest.Bash(`env >seen; cat seen; rm seen; `+fixByHand),
		modeltest.Finish("The note was never written."))
	r.Checkout.Commit("Advise agents", gittest.Files{"CLAUDE.md": "Notes are lower case.\n"})
	r.Checkout.Git("push", "--quiet", "origin", "main")
	n := r.Issue(rig.Fix)
	r.Once()

	s := r.Signal(n)
	same(t, "signal", []string{s.State, s.Evidence, s.PullRequest}, "succeeded", "proven", pull(t, r).URL)
	equal(t, "the attempt cost something", only(t, "attempts", s.Attempts).CostUSD > 0, true)
	contains(t, "the comment", comment(t, r, n), "The note was never written.", "claude-sonnet-4-6", "$")
	contains(t, "the denial", only(t, "denials", r.Events("run.denied")).JSON, "git reset --hard")
	contains(t, "the log", r.Sentinel("logs", "1"), "git reset --hard", "blocked")
	asked := model.Requests()
	equal(t, "the model saw CLAUDE.md and the issue", asked[0].Mentions("Notes are lower case.") && asked[0].Mentions("A note is missing"), true)
	equal(t, "the model was told why", asked[1].Mentions("blocked_git_commands"), true)
	equal(t, "the model saw its environment", asked[2].Mentions("HOME="), true)
	lacks(t, "what the model saw", asked[2].Body, r.GitHub.Token, modeltest.Key)
	equal(t, "the key that the runner added", asked[2].Header.Get("X-Api-Key"), modeltest.Key)
}

func TestClaudeIsNudgedOutOfAStall(t *testing.T) {
	finish := modeltest.Finish("Awake again.")
	finish.Stay = true
	r, _ := setUpClaude(t, modeltest.Hang(), finish)
	r.Configure(`{
		"watchdog": {"staleness_secs": 100, "check_interval_secs": 5, "grace_period_secs": 0, "max_nudges": 90},
		"sentinel.escalation.enabled": false
	}`)
	n := r.Issue(rig.Fix)
	r.Once()
	equal(t, "nudged", len(r.Events("run.nudged")) > 0, true)
	contains(t, "the comment", comment(t, r, n), "Awake again.")
}

func TestRefusedKeyPausesAndCostsNoAttempt(t *testing.T) {
	r, _ := setUpClaude(t, modeltest.Fail(http.StatusUnauthorized, "authentication_error", "invalid x-api-key"))
	r.Configure(`{"sentinel.max_concurrent_agents": 1}`)
	first, second := r.Issue(rig.Fix), r.Issue(rig.Fix)
	contains(t, "run --once", onceFails(t, r), "paused", "ANTHROPIC_API_KEY")
	equal(t, "the problem", only(t, "problems", r.Status().Problems).Kind, "paused")
	same(t, "states", []string{r.Signal(first).State, r.Signal(second).State}, "queued", "queued")
	equal(t, "runs", len(r.Events("run.started")), 1)
	equal(t, "comments", len(r.GitHub.Comments(first)), 0)

	r.GitHub.CloseIssue(second)
	r.Claude(modeltest.Bash(fixByHand), modeltest.Finish("Done."))
	r.Once()
	a := only(t, "attempts with a good key", r.Signal(first).Attempts)
	same(t, "the attempt", []string{a.Model, a.Outcome}, "claude-sonnet-4-6", "succeeded")
	same(t, "problems", r.Status().Problems)
}

func TestDollarsAreReservedAndRemembered(t *testing.T) {
	r, _ := setUpClaude(t, modeltest.Bash(fixByHand), modeltest.Finish("Done."))
	r.Configure(`{"sentinel.budget": {"attempt_usd": 5, "daily_usd": 5}}`)
	first, second := r.Issue(rig.Fix), r.Issue(rig.Fix)
	contains(t, "run --once", onceFails(t, r), "warning:", "daily_usd")
	contains(t, "run --once after a restart", onceFails(t, r), "daily_usd", "lifts at")
	same(t, "states", []string{r.Signal(first).State, r.Signal(second).State}, "succeeded", "queued")
	equal(t, "runs", len(r.Events("run.started")), 1)
}

func TestStatusShowsWhatALiveAgentHasSpent(t *testing.T) {
	r := setUp(t)
	r.Speed = 1
	r.Claude(modeltest.Bash("true"), modeltest.Hang())
	n := r.Issue(rig.Fix)
	r.Start()
	s := r.AwaitSignal(n, "costing something", func(s rig.Signal) bool { return len(s.Attempts) > 0 && s.Attempts[0].CostUSD > 0 })
	equal(t, "state", s.State, "running")
}
