package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
)

func TestSentinelWorksAloneAndOutlastsItsFile(t *testing.T) {
	r := setUp(t, noTests)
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
