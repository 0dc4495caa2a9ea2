package main

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
)

var chaosSeed = flag.Uint64("chaos", 1, "the seed of TestChaos")

// TestChaos kills the daemon at random points of the work, while a fifth of
// GitHub's replies are errors, lost or cut short.
func TestChaos(t *testing.T) {
	const issues, kills = 50, 30
	r := setUp(t, `{"sentinel.max_concurrent_agents": 5}`)
	r.Speed = 50
	for range issues {
		r.Issue(rig.Fix)
	}
	r.GitHub.SetFlaky(*chaosSeed, 0.2)
	// progress counts three steps for each issue, so that kills are spread over
	// the work at any speed of the machine.
	progress := func() int {
		steps := len(r.Runs()) + len(r.GitHub.Pulls())
		for n := 1; n <= issues; n++ {
			steps += len(r.GitHub.Comments(n))
		}
		return steps
	}
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	points := make([]int, kills)
	for i := range points {
		points[i] = random.IntN(3 * issues)
	}
	slices.Sort(points)
	for _, point := range points {
		daemon := r.Start()
		r.Until("the work has moved on", func() bool { return progress() >= point || daemon.Exited() })
		// This chooses the instant of the kill; nothing is being waited for.
		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		if daemon.Exited() {
			t.Fatalf("the daemon ended by itself: %v", daemon.Wait())
		}
		daemon.Kill()
	}
	r.Start()
	for n := 1; n <= issues; n++ {
		same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
	}

	equal(t, "runs", len(r.Runs()), issues)
	equal(t, "pull requests", len(r.GitHub.Pulls()), issues)
	equal(t, "branches", len(branches(r)), issues)
	for n := 1; n <= issues; n++ {
		comment(t, r, n)
	}
	r.Sentinel("ledger", "verify")
	awaitNoPanes(r)
	r.Until("every workspace is gone", func() bool {
		left, _ := filepath.Glob(filepath.Join(r.State, "runs", "*", "work"))
		return len(left) == 0
	})
}
