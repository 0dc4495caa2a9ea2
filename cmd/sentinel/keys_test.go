package main

import (
	"fmt"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
)

// These tests cover the config keys that no other scenario depends on.

func TestLabelSourceCanBeSwitchedOff(t *testing.T) {
	r := setUp(t, `{"sentinel.sources.github_labels.enabled": false}`)
	r.Issue(rig.Fix)
	r.Once()
	equal(t, "signals", len(r.Status().Signals), 0)
}

func TestTimeoutMultiplierAndLintCommands(t *testing.T) {
	r := setUp(t, `{
		"sentinel.default_agent.timeout_minutes": 400, "sentinel.escalation.timeout_multiplier_pct": 250,
		"agent_overrides.agent_lint_commands": ["test ! -e untidy"]
	}`)
	r.Agent(`repair; [ "$SENTINEL_ATTEMPT" = 2 ] || touch untidy`)
	n := r.Issue(rig.Fix)
	r.Start()
	s := r.Await(n, "succeeded")
	same(t, "outcomes", outcomes(s), "checks_failed", "succeeded")
	equal(t, "the second timeout", s.Attempts[1].TimeoutSeconds, 1000*60)
	equal(t, "the evidence of a change with no new test", s.Evidence, "tested")
	contains(t, "the comment", comment(t, r, n), "no test shows")
}

func TestTrackerRemoteAndNoSandbox(t *testing.T) {
	r := setUp(t, noTests, `{"tracker_remote": "hub", "sandbox.command": "none"}`)
	r.Agent("env >$SHARED/seen; fix")
	contains(t, "the error", onceFails(t, r), "tracker_remote")
	hub := gittest.New(t, gittest.Files{"a": ""}).Bare()
	r.Checkout.Git("remote", "add", "hub", hub.Dir)
	r.Issue(rig.Fix)
	r.Once()
	contains(t, "the hub", hub.Git("for-each-ref"), "refs/sentinel/claims/")
	lacks(t, "origin", r.Origin.Git("for-each-ref"), "refs/sentinel/claims/")
	equal(t, "branches on origin", len(branches(r)), 1)
	contains(t, "the agent's environment", r.Left("seen"), "SENTINEL_ISSUE=1")
	lacks(t, "the agent's environment", r.Left("seen"), r.GitHub.Token)
}

func TestSteeringIsNotRecordedWithoutInterventionTracking(t *testing.T) {
	r := setUp(t, `{"intervention_tracking": false, "sentinel.escalation.enabled": false}`)
	r.Agent(`until grep -q leftwards "$SENTINEL_INBOX"; do sleep 0.1; done`)
	n := r.Issue(rig.Fix)
	r.Start()
	r.AwaitRuns(1)
	r.Sentinel("say", "1", "Go leftwards")
	same(t, "outcomes", outcomes(r.Await(n, "failed")), "no_change")
	lacks(t, "the events", r.Sentinel("events", "--json"), "leftwards")
}

func TestAnotherRepositoryIsAskedAgainOnlyPastItsTTL(t *testing.T) {
	t.Parallel()
	for settings, again := range map[string]bool{`{}`: false, `{"external-cache-ttl": 0}`: true, `{"external-url-ttl": 0}`: true} {
		t.Run(settings, func(t *testing.T) {
			r := setUp(t, settings)
			gadgets := addRepo(t, r, "gadgets", gittest.Files{"notes/README": ""})
			r.Configure(fmt.Sprintf(`{"sentinel.repos": [%q]}`, gadgets.address))
			asked := func(about func(path string) bool) (n int) {
				for _, req := range r.GitHub.Requests() {
					if about(req.Path) {
						n++
					}
				}
				return n
			}
			r.Start()
			r.Until("it has been polled three times", func() bool {
				return asked(func(path string) bool {
					return strings.Contains(path, "gadgets/issues?") && strings.Contains(path, "fix")
				}) >= 3
			})
			equal(t, "asked again", asked(func(path string) bool { return strings.HasSuffix(path, "/repos/acme/gadgets") }) > 1, again)
		})
	}
}
