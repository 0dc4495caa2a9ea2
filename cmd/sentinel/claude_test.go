package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/dispatch/modeltest"
	"sentinel/internal/git/gittest"
)

func TestClaudeFromLabelToPullRequest(t *testing.T) {
	r := setUp(t, `{"sentinel.budget": {"attempt_usd": 5, "daily_usd": 5}}`)
	r.Speed = 50
	// A state folder may have any path, which Claude Code's hook settings must quote.
	r.State = filepath.Join(r.State, strings.Repeat("long", 50), `it's a "b": $c,#{d} é %s;`)
	model := r.Claude(
		modeltest.Bash("git reset --hard"),
		modeltest.Bash(fmt.Sprintf(`env; echo "grep -q fixed notes/1" >tests/issue_1.sh; echo fixed >notes/1
			until [ -e %s/go ]; do sleep 0.1; done`, r.Shared)),
		modeltest.Finish("The note was never written."))
	r.Checkout.Commit("Advise agents", gittest.Files{"CLAUDE.md": "Notes are lower case.\n"})
	r.Checkout.Git("push", "--quiet", "origin", "main")
	n, unaffordable := r.Issue(rig.Fix), r.Issue(rig.Fix)
	once := r.Start("--once")
	live := r.AwaitSignal(n, "costing something", func(s rig.Signal) bool { return len(s.Attempts) > 0 && s.Attempts[0].CostUSD > 0 })
	equal(t, "the state in which spend first shows", live.State, "running")
	r.Release("go")
	equal(t, "run --once failed", once.Wait() != nil, true)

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

	// The live run reserved the day's dollars, and a restart remembers those that it spent.
	contains(t, "run --once", once.Output(), "warning:", "daily_usd")
	contains(t, "run --once after a restart", onceFails(t, r), "daily_usd", "lifts at")
	equal(t, "the second issue", r.Signal(unaffordable).State, "queued")
	equal(t, "runs", len(r.Events("run.started")), 1)
}

func TestClaudeLosesNoAttemptToARefusedKeyOrAStall(t *testing.T) {
	in := newInbox(t, 0)
	r := setUp(t, notifying(in), `{"sentinel.max_concurrent_agents": 1}`)
	r.Speed = 1 // so that the pause outlasts the command
	r.Claude(modeltest.Fail(http.StatusUnauthorized, "authentication_error", "invalid x-api-key"))
	first, second := r.Issue(rig.Fix), r.Issue(rig.Fix)
	contains(t, "run --once", onceFails(t, r), "paused", "ANTHROPIC_API_KEY")
	equal(t, "the problem", only(t, "problems", r.Status().Problems).Kind, "paused")
	equal(t, "the notification", only(t, "notifications", in.recovered()).Event, "paused")
	same(t, "states", []string{r.Signal(first).State, r.Signal(second).State}, "queued", "queued")
	equal(t, "runs", len(r.Events("run.started")), 1)
	equal(t, "comments", len(r.GitHub.Comments(first)), 0)

	r.GitHub.CloseIssue(second)
	finish := modeltest.Finish("Awake again.")
	finish.Stay = true
	r.Speed = 50
	r.Claude(modeltest.Hang(), finish)
	r.Configure(`{
		"watchdog": {"staleness_secs": 100, "check_interval_secs": 5, "grace_period_secs": 0, "max_nudges": 90},
		"sentinel.escalation.enabled": false
	}`)
	r.Once()
	equal(t, "the one attempt's model", only(t, "attempts with a good key", r.Signal(first).Attempts).Model, "claude-sonnet-4-6")
	same(t, "problems", r.Status().Problems)
	equal(t, "nudged", len(r.Events("run.nudged")) > 0, true)
	contains(t, "the comment", comment(t, r, first), "Awake again.")
}
