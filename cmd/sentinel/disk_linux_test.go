package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/testenv"
	"sentinel/sources/github/githubtest"
)

// startOnSmallDisk starts a daemon whose state folder is a tmpfs in a mount
// namespace of its own, and returns a path to that folder from outside. A wrapper
// is run in that namespace, with the daemon's command as its arguments.
func startOnSmallDisk(t *testing.T, r *rig.Rig, wrapper ...string) (*rig.Process, string) {
	t.Helper()
	must(t, os.Mkdir(r.State, 0o700))
	cmd := r.Command(context.Background(), "run", "--speed", "100")
	cmd.Path = testenv.Tool(t, "bwrap")
	cmd.Args = slices.Concat([]string{"bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--size", "200000000", "--tmpfs", r.State}, wrapper, cmd.Args)
	daemon := r.Background(cmd)
	r.Until("the daemon answers", func() bool { return r.Status().Daemon != nil || daemon.Exited() })
	if daemon.Exited() {
		t.Fatal(daemon.Output())
	}
	return daemon, fmt.Sprintf("/proc/%d/root%s", r.Status().Daemon.PID, r.State)
}

// fill takes all the free space, and returns the function that gives it back.
func fill(t *testing.T, dir string) (free func()) {
	t.Helper()
	file, err := os.Create(dir + "/ballast")
	must(t, err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	return func() { must(t, os.Remove(file.Name())) }
}

func TestFullDiskPausesAndLosesNothing(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.enabled": false}`)
	r.Agent(`fix; echo >$SHARED/fixed; hold go; echo >$SHARED/ended`)
	early := r.Issue(rig.Fix)
	daemon, state := startOnSmallDisk(t, r)
	r.Until("the agent has done its work", func() bool { return r.Left("fixed") != "" })
	free := fill(t, state)

	// An issue this long cannot fit in the pages that the ledger has spare.
	late := r.GitHub.AddIssue(githubtest.Issue{Title: "Long", Body: strings.Repeat("😀", 65000), Labels: []string{rig.Fix}})
	r.Until("the daemon tells of the disk", func() bool { return strings.Contains(daemon.Output(), "disk space") })
	contains(t, "status", r.Sentinel("status"), "PAUSED", "disk")
	equal(t, "runs on a full disk", len(r.Runs()), 1)
	r.Release("go")
	r.Until("the agent has ended", func() bool { return r.Left("ended") != "" })

	free()
	for _, n := range []int{early, late} {
		same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
		comment(t, r, n)
	}
	equal(t, "runs", len(r.Runs()), 2)
	r.Sentinel("ledger", "verify")
}

func TestFailureOnAFullDiskCostsNoAttempt(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.enabled": false}`)
	r.Agent("hold go; head -c 1000000 /dev/zero >big && rm big && fix")
	n := r.Issue(rig.Fix)
	_, state := startOnSmallDisk(t, r)
	r.AwaitRuns(1)
	free := fill(t, state)
	r.Release("go")
	awaitNoPanes(r)

	free()
	same(t, "attempts", outcomes(awaitEnd(r, n)), "succeeded")
}

func TestLowSpaceStopsALaunch(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.retention.min_free_gb": 1000000}`)
	n := r.Issue(rig.Fix)
	r.Speed = 1
	contains(t, "run --once", onceFails(t, r), "paused", "min_free_gb")
	equal(t, "runs", len(r.Runs()), 0)

	r.Configure(`{"sentinel.retention.min_free_gb": 0}`)
	r.Speed = 200
	r.Once()
	doneOnce(t, r, n)
}

func TestAFullDiskKeepsNoOperatorWaiting(t *testing.T) {
	r := setUp(t, noTests)
	r.Agent("hold never")
	r.Issue(rig.Fix)
	// stop reads the ledger once the daemon has gone, so it must see the same disk.
	const stopWhenTold = `"$@" & until [ -e "$0/stop" ]; do sleep 0.1; done; sentinel stop --now && wait $!`
	daemon, state := startOnSmallDisk(t, r, "sh", "-c", stopWhenTold, r.Shared)
	r.AwaitRuns(1)
	fill(t, state)
	r.GitHub.AddIssue(githubtest.Issue{Title: "Long", Body: strings.Repeat("😀", 65000), Labels: []string{rig.Fix}})
	r.Until("the daemon tells of the disk", func() bool { return strings.Contains(daemon.Output(), "disk space") })
	for _, command := range []string{"pause", "reload"} {
		out, _ := r.Try(command)
		contains(t, command, out, "free some disk space")
	}
	r.Release("stop")
	must(t, daemon.Wait())
	awaitNoPanes(r)
}
