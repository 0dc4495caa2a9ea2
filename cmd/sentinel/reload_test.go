package main

import (
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
)

func TestReloadAppliesToLaterAttemptsOnly(t *testing.T) {
	r := setUp(t, `{"sentinel.max_concurrent_agents": 1}`)
	r.Agent("hold go; fix")
	first, second := r.Issue(rig.Fix), r.Issue(rig.Fix)
	daemon := r.Start()
	r.AwaitRuns(1)

	r.Configure(`{"sentinel.max_concurrent_agents": 2, "sentinel.default_agent.model": "newer", "agent_overrides.agent_test_commands": []}`)
	awaitPolls(r, 2)
	equal(t, "runs before the reload", len(r.Runs()), 1)
	contains(t, "status", r.Sentinel("status"), "differ")
	must(t, daemon.Signal(syscall.SIGHUP))
	r.AwaitRuns(2)
	lacks(t, "status", r.Sentinel("status"), "differ")
	r.Release("go")

	before, after := r.Await(first, "succeeded"), r.Await(second, "succeeded")
	same(t, "the running attempt", []string{before.Attempts[0].Model, before.Evidence}, "junior", "proven")
	same(t, "the later attempt", []string{after.Attempts[0].Model, after.Evidence}, "newer", "unverified")
}

func TestABadEditKeepsTheLastGoodConfig(t *testing.T) {
	r := setUp(t)
	r.Start()
	awaitPolls(r, 1)
	r.Checkout.Write(gittest.Files{rig.ConfigFile: "{\n  \"sentinel\": {,}\n}"})
	out, err := r.Try("reload")
	equal(t, "reload failed", err != nil, true)
	contains(t, "its message", out, "last good", "hook-config.json:2:")
	contains(t, "status", r.Sentinel("status"), "last good")
	equal(t, "evidence", r.Await(r.Issue(rig.Fix), "succeeded").Evidence, "proven")

	r.Checkout.Write(gittest.Files{rig.ConfigFile: "{}"})
	lacks(t, "status once the file is mended", r.Sentinel("status"), "hook-config.json:2:")
}
