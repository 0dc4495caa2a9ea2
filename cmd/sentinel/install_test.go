package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/dispatch/modeltest"
)

func TestSentinelWorksAloneAndOutlastsItsFile(t *testing.T) {
	r := setUp(t)
	alone := filepath.Join(t.TempDir(), "sentinel")
	must(t, os.Link(filepath.Join(rig.Bin, "sentinel"), alone))
	r.Env = append(r.Env, "PATH="+strings.TrimPrefix(r.Getenv("PATH"), rig.Bin+":"))
	r.Agent(`hold go; gate "git status" && ! gate "git reset --hard" && fix`)
	early := r.Issue(rig.Fix)
	cmd := exec.Command(alone, "run", "--speed", "100")
	cmd.Dir, cmd.Env = r.Checkout.Dir, r.Environ()
	r.Background(cmd)
	r.AwaitRuns(1)

	must(t, os.Remove(alone))
	must(t, os.WriteFile(alone, []byte("#!/bin/sh\nexit 1\n"), 0o755))
	late := r.Issue(rig.Fix)
	r.Release("go")
	for _, n := range []int{early, late} {
		same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
	}
	equal(t, "denials", len(r.Events("run.denied")), 2)
}

func TestStateFolderMayHaveAnyPath(t *testing.T) {
	r, _ := setUpClaude(t, modeltest.Bash(fixByHand), modeltest.Finish("Done."))
	r.State = filepath.Join(r.State, strings.Repeat("long", 50), `it's a "b": $c,#{d} é %s;`)
	n := r.Issue(rig.Fix)
	r.Once()
	same(t, "attempts", outcomes(r.Signal(n)), "succeeded")
}

func TestAgentWorksWithNoSandbox(t *testing.T) {
	r := setUp(t, `{"sandbox.command": "none"}`)
	r.Agent("env >$SHARED/seen; fix")
	n := r.Issue(rig.Fix)
	r.Once()
	doneOnce(t, r, n)
	lacks(t, "the agent's environment", r.Left("seen"), r.GitHub.Token)
}

func TestInterruptedKickoffEndsItsAgent(t *testing.T) {
	r := setUp(t)
	r.Agent("hold never")
	kickoff := r.Background(r.Command(t.Context(), "kickoff", "Write a note"))
	r.AwaitRuns(1)
	must(t, kickoff.Signal(syscall.SIGINT))
	if kickoff.Wait() == nil {
		t.Error("an interrupted kickoff exited 0")
	}
	equal(t, "state", r.Signal(0).State, "cancelled")
	awaitNoPanes(r)
}

func TestKickoffsHandTheEngineOn(t *testing.T) {
	r := setUp(t)
	r.Agent(`hold "$(grep -o 'task-[a-z]*$' "$SENTINEL_PROMPT_FILE" | head -n 1)"; fix`)
	first := r.Background(r.Command(t.Context(), "kickoff", "Do task-one"))
	r.AwaitRuns(1)
	second := r.Background(r.Command(t.Context(), "kickoff", "Do task-two"))
	r.AwaitRuns(2)
	r.Release("task-one")
	must(t, first.Wait())
	r.Release("task-two")
	must(t, second.Wait())
	equal(t, "runs", len(r.Runs()), 2)
	equal(t, "local branches", strings.Count(r.Checkout.Git("branch"), "sentinel/"), 2)
}

func TestOneOfManyDaemonsWins(t *testing.T) {
	r := setUp(t)
	n := r.Issue(rig.Fix)
	daemons := []*rig.Process{r.Start(), r.Start(), r.Start(), r.Start()}
	r.Until("one daemon is left", func() bool {
		return len(slices.DeleteFunc(slices.Clone(daemons), (*rig.Process).Exited)) == 1
	})
	doneOnce(t, r, n)
	for _, daemon := range daemons {
		if daemon.Exited() {
			contains(t, "a loser", daemon.Output(), "already running")
		}
	}
}
