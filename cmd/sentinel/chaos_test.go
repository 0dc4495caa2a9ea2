package main

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

var chaosSeed = flag.Uint64("chaos", 1, "the seed of the chaos tests")

// chaos kills daemons at random points of the work, while a fifth of GitHub's
// replies are errors, lost or cut short. All must still be done exactly once.
type chaos struct {
	issues, kills, runsPerIssue int
	team                        []*rig.Rig
}

func TestChaos(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 5}`)
	chaos{issues: 50, kills: 30, runsPerIssue: 1, team: []*rig.Rig{r}}.run(t)
}

// Here two sentinels compete, pushes lose their replies too, and CI fails every
// first commit.
func TestChaosInATeam(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.default_agent.verify": "ci"}`)
	team := []*rig.Rig{r, r.Teammate()}
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(*chaosSeed, 1))
	origin := r.Origin.Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		mu.Lock()
		lose := random.IntN(5) == 0
		mu.Unlock()
		if lose && gittest.IsPush(req) {
			gittest.LoseReply(w, req, git)
		} else {
			git.ServeHTTP(w, req)
		}
	})
	for _, member := range team {
		member.Checkout.Git("remote", "set-url", "origin", origin)
	}
	r.GitHub.SetCI(func(sha string) []githubtest.Check {
		if exec.Command("git", "--git-dir", r.Origin.Dir, "cat-file", "-e", sha+"~2").Run() != nil {
			return []githubtest.Check{red}
		}
		return []githubtest.Check{green}
	})
	chaos{issues: 6, kills: 10, runsPerIssue: 2, team: team}.run(t)
}

func (c chaos) run(t *testing.T) {
	r := c.team[0]
	for range c.issues {
		r.Issue(rig.Fix)
	}
	r.GitHub.SetFlaky(*chaosSeed, 0.2)
	daemons := make([]*rig.Process, len(c.team))
	for i, member := range c.team {
		member.Speed = 50
		daemons[i] = member.Start()
	}
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	for _, point := range c.points(random) {
		r.Until("the work has moved on", func() bool { return c.progress() >= point || slices.ContainsFunc(daemons, (*rig.Process).Exited) })
		// This chooses the instant of the kill; nothing is being waited for.
		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		if slices.ContainsFunc(daemons, (*rig.Process).Exited) {
			t.Fatal("a daemon ended by itself")
		}
		i := random.IntN(len(daemons))
		daemons[i].Kill()
		daemons[i] = c.team[i].Start()
	}

	for _, member := range c.team {
		for n := 1; n <= c.issues; n++ {
			if used := outcomes(member.Await(n, "succeeded")); len(used) > 1 {
				t.Errorf("issue %d used the attempts %v", n, used)
			}
		}
		member.Sentinel("ledger", "verify")
		awaitNoPanes(member)
		member.Until("every workspace is gone", func() bool {
			left, _ := filepath.Glob(filepath.Join(member.State, "runs", "*", "work"))
			return len(left) == 0
		})
	}
	equal(t, "runs", len(r.Runs()), c.issues*c.runsPerIssue)
	equal(t, "pull requests", len(r.GitHub.Pulls()), c.issues)
	equal(t, "branches", len(branches(r)), c.issues)
	for n := 1; n <= c.issues; n++ {
		comment(t, r, n)
	}
}

// points returns the progress at which each kill is due, which spreads them
// over the work at any speed of the machine.
func (c chaos) points(random *rand.Rand) []int {
	points := make([]int, c.kills)
	for i := range points {
		points[i] = random.IntN(c.issues * (c.runsPerIssue + 2))
	}
	slices.Sort(points)
	return points
}

// progress counts runs, pull requests and comments.
func (c chaos) progress() int {
	r := c.team[0]
	steps := len(r.Runs()) + len(r.GitHub.Pulls())
	for n := 1; n <= c.issues; n++ {
		steps += len(r.GitHub.Comments(n))
	}
	return steps
}
