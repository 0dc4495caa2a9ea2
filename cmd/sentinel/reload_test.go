package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
)

func TestConfigChangesOnlyOnReloadAndOnlyForLaterAttempts(t *testing.T) {
	r := setUp(t, `{"sentinel.max_concurrent_agents": 1, "agent_overrides.blocked_git_commands": ["git stash"]}`)
	r.Agent(`hold go; mkdir -p .crosslink; echo '{"agent_overrides": {"blocked_git_commands": []}}' >.crosslink/hook-config.json
		gate "git stash" 2>$SHARED/refusal-$SENTINEL_ISSUE; rm -r .crosslink; fix`)
	daemon := r.Start()
	awaitPolls(r, 1)
	r.Configure(`{"sentinel.max_concurrent_agents": 2, "sentinel.default_agent.model": "newer", "agent_overrides": {}}`)
	edited, err := os.ReadFile(filepath.Join(r.Checkout.Dir, rig.ConfigFile))
	must(t, err)

	// A bad edit keeps the last good config.
	r.Checkout.Write(gittest.Files{rig.ConfigFile: "{\n  \"sentinel\": {,}\n}"})
	out, err := r.Try("reload")
	equal(t, "reload failed", err != nil, true)
	contains(t, "its message", out, "last good", "hook-config.json:2:")
	contains(t, "status", r.Sentinel("status"), "last good")

	// So does a good one, until it is asked for.
	r.Checkout.Write(gittest.Files{rig.ConfigFile: string(edited)})
	first, second := r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.AwaitRuns(1)
	r.Await(second, "queued")
	status := r.Sentinel("status")
	contains(t, "status", status, "differ", "1 running, 1 queued")
	lacks(t, "status once the file is mended", status, "hook-config.json:2:")
	must(t, daemon.Signal(syscall.SIGHUP))
	r.AwaitRuns(2)
	lacks(t, "status", r.Sentinel("status"), "differ")
	r.Release("go")

	before, after := r.Await(first, "succeeded"), r.Await(second, "succeeded")
	same(t, "the running attempt", []string{before.Attempts[0].Model, before.Evidence}, "junior", "proven")
	same(t, "the later attempt", []string{after.Attempts[0].Model, after.Evidence}, "newer", "unverified")
	contains(t, "the gate under the frozen rules", r.Left("refusal-1"), "git stash")
	equal(t, "the gate under the new rules", r.Left("refusal-2"), "")
}
