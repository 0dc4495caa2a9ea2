package main

import (
	"fmt"
	"os"
	"path/filepath"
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
	r.Agent(`fix; [ "$SENTINEL_ATTEMPT" = 2 ] || touch untidy`)
	n := r.Issue(rig.Fix)
	r.Start()
	s := r.Await(n, "succeeded")
	same(t, "outcomes", outcomes(s), "checks_failed", "succeeded")
	equal(t, "the second timeout", s.Attempts[1].TimeoutSeconds, 1000*60)
}

func TestClaimsGoToTheTrackerRemote(t *testing.T) {
	r := setUp(t, `{"tracker_remote": "hub"}`)
	contains(t, "the error", onceFails(t, r), "tracker_remote")
	hub := gittest.New(t, gittest.Files{"a": ""}).Bare()
	r.Checkout.Git("remote", "add", "hub", hub.Dir)
	r.Issue(rig.Fix)
	r.Once()
	contains(t, "the hub", hub.Git("for-each-ref"), "refs/sentinel/claims/")
	lacks(t, "origin", r.Origin.Git("for-each-ref"), "refs/sentinel/claims/")
	equal(t, "branches on origin", len(branches(r)), 1)
}

func TestThoroughKickoffInstallsCpitdOnlyIfAllowed(t *testing.T) {
	r := setUp(t, `{"kickoff_verification": "thorough", "cpitd_auto_install": false}`)
	installers := t.TempDir()
	for _, name := range []string{"uv", "pipx", "python3"} {
		must(t, os.WriteFile(filepath.Join(installers, name), []byte("#!/bin/sh\necho the installer ran; exit 1\n"), 0o755))
	}
	r.Env = append(r.Env, "PATH="+installers+":"+r.Getenv("PATH"))
	history := func() string {
		r.Sentinel("kickoff", "Write a note")
		return r.Sentinel("events", "--json")
	}
	first := history()
	contains(t, "the events", first, "set cpitd_auto_install")
	lacks(t, "the events", first, "the installer ran")
	r.Configure(`{"cpitd_auto_install": true}`)
	contains(t, "the events", history(), "the installer ran")
}

func TestSteeringIsRecordedOnlyWithInterventionTracking(t *testing.T) {
	t.Parallel()
	for _, tracked := range []bool{true, false} {
		t.Run(fmt.Sprint(tracked), func(t *testing.T) {
			r := setUp(t, fmt.Sprintf(`{"intervention_tracking": %t}`, tracked))
			r.Agent(`until grep -q leftwards "$SENTINEL_INBOX"; do sleep 0.1; done; fix`)
			n := r.Issue(rig.Fix)
			r.Start()
			r.AwaitRuns(1)
			r.Sentinel("say", "1", "Go leftwards")
			r.Await(n, "succeeded")
			equal(t, "recorded", strings.Contains(r.Sentinel("events", "--json"), "leftwards"), tracked)
		})
	}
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
