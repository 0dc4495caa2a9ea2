package main_test

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
)

func TestOnlyTheFleetLinksTemporal(t *testing.T) {
	for program, want := range map[string]bool{"sentinel": false, "hookgate": false, "sentinel-fleet": true} {
		modules := must(buildinfo.ReadFile(filepath.Join(rig.Bin, program))).Deps
		if got := slices.ContainsFunc(modules, func(m *debug.Module) bool { return strings.HasPrefix(m.Path, "go.temporal.io/") }); got != want {
			t.Errorf("%s links Temporal: %v", program, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	r := rig.New(t)
	refuses := func(says string, args ...string) {
		t.Helper()
		if out, err := fleetCommand(r, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), says) {
			t.Errorf("%v: want a refusal with %q, got %v: %s", args, says, err, out)
		}
	}
	refuses("sentinel.fleet.address is not set", "worker")
	refuses("use 1 to 100", "worker", "--slots", "0")
	refuses("use one line", "worker", "--name", "a\nb")
	r.Once()
	r.Configure(`{"sentinel.fleet": {"address": "127.0.0.1:1", "ca_file": "/missing.pem"}}`)
	refuses("is a daemon's state folder", "worker")
	refuses("sentinel.fleet.ca_file", "run")
	if out, err := r.Try("run"); err == nil || !strings.Contains(out, "sentinel-fleet run") {
		t.Errorf("plain sentinel does not name the program to use: %v: %s", err, out)
	}
	if err := os.RemoveAll(filepath.Join(r.Checkout.Dir, ".crosslink")); err != nil {
		t.Fatal(err)
	}
	refuses("start the worker in a clone", "worker")
}
