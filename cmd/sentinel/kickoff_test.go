package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
)

func TestKickoffsHandTheEngineOnAndEndTheirAgentsWhenInterrupted(t *testing.T) {
	r := setUp(t, noTests)
	r.Agent(`hold "$(grep -o 'task-[a-z]*$' "$SENTINEL_PROMPT_FILE" | head -n 1)"; fix`)
	first := r.Background(r.Command(t.Context(), "kickoff", "Do task-one"))
	r.AwaitRuns(1)
	second := r.Background(r.Command(t.Context(), "kickoff", "Do task-two"))
	r.AwaitRuns(2)
	third := r.Background(r.Command(t.Context(), "kickoff", "Do task-three"))
	r.AwaitRuns(3)
	r.Release("task-one")
	must(t, first.Wait())
	r.Release("task-two")
	must(t, second.Wait())

	must(t, third.Signal(syscall.SIGINT))
	equal(t, "the interrupted kickoff failed", third.Wait() != nil, true)
	equal(t, "its state", r.Signal(0).State, "cancelled")
	awaitNoPanes(r)
	equal(t, "runs", len(r.Runs()), 3)
	equal(t, "local branches", strings.Count(r.Checkout.Git("branch"), "sentinel/"), 2)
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

func TestStopLeavesAKickoffItsAgentUnlessNow(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 1}`)
	r.Agent("hold go; fix")
	underADaemon := func(runs int) *rig.Process {
		r.Sentinel("run", "--detach", "--speed", "200")
		kickoff := r.Background(r.Command(t.Context(), "kickoff", "Write a note"))
		r.AwaitRuns(runs)
		return kickoff
	}
	kickoff := underADaemon(1)
	running := r.Signal(0).ID
	queued := r.Background(r.Command(t.Context(), "kickoff", "Write another"))
	waiting := r.AwaitSignal(0, "the second task", func(s rig.Signal) bool { return s.ID != running }).ID
	r.Sentinel("stop", "--now")
	for _, kickoff := range []*rig.Process{kickoff, queued} {
		equal(t, "the kickoff failed", kickoff.Wait() != nil, true)
		contains(t, "its message", kickoff.Output(), "was stopped")
	}
	equal(t, "runs", len(r.Runs()), 1)
	r.Sentinel("cancel", running)
	r.Sentinel("cancel", waiting)

	kickoff = underADaemon(2)
	r.Sentinel("stop")
	r.Release("go")
	must(t, kickoff.Wait())
	equal(t, "runs", len(r.Runs()), 2)
}
