package main

import (
	"strings"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
)

func TestEscalationLadder(t *testing.T) {
	r := setUp(t, `{"sentinel.escalation.max_attempts": 4}`)
	r.Agent(`case $SENTINEL_ATTEMPT in
		1) echo "All done." ;;
		2) fix; exit 3 ;;
		3) replicate; echo "All tests pass." ;;
		*) fix ;;
	esac`)
	n := r.Issue(rig.Fix)
	r.Start()

	same(t, "attempts", r.Await(n, "succeeded").Attempts,
		rig.Attempt{Number: 1, Model: "junior", TimeoutSeconds: 480 * 60, Outcome: "no_change"},
		rig.Attempt{Number: 2, Model: "senior", TimeoutSeconds: 720 * 60, Outcome: "gave_up"},
		rig.Attempt{Number: 3, Model: "senior", TimeoutSeconds: 720 * 60, Outcome: "checks_failed"},
		rig.Attempt{Number: 4, Model: "senior", TimeoutSeconds: 720 * 60, Outcome: "succeeded"})
	equal(t, "the last run", r.Runs()[3], rig.Run{Issue: n, Attempt: 4, Model: "senior"})
	contains(t, "the last prompt", r.Prompt(n), "FAIL tests/issue_1.sh")
	contains(t, "the comment", comment(t, r, n), "junior", "senior")
	runs := r.Events("run.started", "run.ended")
	for i := 2; i < len(runs); i += 2 {
		if waited := runs[i].Time.Sub(runs[i-1].Time); waited < 1500*time.Millisecond {
			t.Errorf("a run started %v into a cooldown of 1.5s", waited)
		}
	}
}

func TestFailurePublishesOnlyTheExplanation(t *testing.T) {
	r := setUp(t, `{"sentinel.escalation.enabled": false}`)
	r.Agent(`replicate; echo "Fixed it. All tests pass."`)
	n := r.Issue(rig.Fix)
	r.Once()
	r.Once()

	s := r.Signal(n)
	same(t, "signal", []string{s.State, s.Evidence, s.PullRequest}, "failed", "", "")
	contains(t, "the comment", comment(t, r, n), "Failed", "FAIL tests/issue_1.sh", "sentinel retry")
	same(t, "branches", branches(r))
	equal(t, "runs", len(r.Runs()), 1)
}

func TestCooldownSurvivesARestart(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.cooldown_minutes": 1440}`)
	r.Speed = 20
	r.Agent("exit 1")
	n := r.Issue(rig.Fix)
	r.Once()
	before := r.Signal(n)
	r.Once()

	equal(t, "state", before.State, "cooldown")
	equal(t, "the reason, with its time", r.Signal(n).Reason, before.Reason)
	equal(t, "runs", len(r.Runs()), 1)
	equal(t, "comments", len(r.GitHub.Comments(n)), 0)
}

func TestDeadlineIsKeptWithNoDaemon(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.default_agent.timeout_minutes": 5, "sentinel.escalation.enabled": false}`)
	r.Agent("fix; hold never")
	n := r.Issue(rig.Fix)
	daemon := r.Start()
	r.Until("the run has begun", func() bool { return len(r.Runs()) > 0 || r.Signal(n).State == "failed" })
	daemon.Kill()
	awaitNoPanes(r)
	r.Once()
	same(t, "attempts", outcomes(r.Signal(n)), "timed_out")
	same(t, "branches", branches(r))
}

func TestLaunchFaultsUseNoAttemptAndAreBounded(t *testing.T) {
	r := setUp(t, noTests, `{"agent_overrides.agent_setup_commands": ["echo the registry is down; false"]}`)
	n := r.Issue(rig.Fix)
	r.Start()

	s := r.Await(n, "failed")
	equal(t, "attempt", only(t, "attempts", s.Attempts), rig.Attempt{Number: 1, Model: "junior", TimeoutSeconds: 480 * 60, Outcome: "infrastructure"})
	contains(t, "the comment", comment(t, r, n), "the registry is down")
	equal(t, "agents", len(r.Runs()), 0)
}

func TestDailyCapSurvivesRestartsAndCountsEveryRun(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.budget.daily_attempts": 2, "sentinel.escalation.enabled": false}`)
	r.Agent(`[ "$SENTINEL_ISSUE" = 0 ] && fix`)
	r.Sentinel("kickoff", "Write a note")
	r.Issue(rig.Fix)
	capped := r.Issue(rig.Fix)
	for range 2 {
		contains(t, "run --once", onceFails(t, r), "daily_attempts")
	}

	equal(t, "runs", len(r.Runs()), 2)
	s := r.Signal(capped)
	equal(t, "state", s.State, "queued")
	contains(t, "the reason", s.Reason, "daily_attempts", "lifts at")
	lifts := only(t, "problems", r.Status().Problems).Until.Sub(r.Events("run.started")[0].Time)
	equal(t, "hours until it lifts", lifts.Round(time.Hour), 24*time.Hour)
	if out, err := r.Try("kickoff", "One more"); err == nil || !strings.Contains(out, "daily_attempts") {
		t.Errorf("a kickoff over the cap ended with %v:\n%s", err, out)
	}

	r.Configure(`{"sentinel.budget.daily_attempts": 10}`)
	r.Once()
	equal(t, "state under a higher cap", r.Signal(capped).State, "failed")
	same(t, "problems", r.Status().Problems)
}
