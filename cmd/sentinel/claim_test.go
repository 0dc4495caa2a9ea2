package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

func TestTwoSentinelsShareTheWork(t *testing.T) {
	r := setUp(t)
	mate := r.Teammate()
	const issues = 6
	for range issues {
		r.Issue(rig.Fix)
	}
	r.Start()
	mate.Start()
	for n := 1; n <= issues; n++ {
		r.Await(n, "succeeded")
		mate.Await(n, "succeeded")
		comment(t, r, n)
	}
	equal(t, "runs", len(r.Runs()), issues)
	equal(t, "pull requests", len(r.GitHub.Pulls()), issues)
}

func TestTeammateContinuesTheOpenPullRequest(t *testing.T) {
	r := setUp(t)
	mate := r.Teammate()
	n := r.Issue(rig.Fix)
	r.Once()
	first := pull(t, r)
	r.GitHub.Label(n, rig.Fix)
	mate.Once()
	r.Once()
	equal(t, "runs", len(r.Runs()), 2)
	equal(t, "the first commit", r.Origin.Git("rev-parse", pull(t, r).Head+"^"), first.HeadSHA)

	// Both now know the pull request, and see the same review.
	r.GitHub.AddReview(first.Number, githubtest.Review{Body: "Once more."})
	mate.Once()
	r.Once()
	equal(t, "runs after one review", len(r.Runs()), 3)
	comment(t, r, first.Number)
}

func TestStaleClaimIsTakenOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"by setting", "by command"} {
		t.Run(how, func(t *testing.T) {
			r := setUp(t, `{"sentinel.default_agent.timeout_minutes": 5, "sentinel.verification.timeout_minutes": 1, "sentinel.escalation.enabled": false}`)
			mate := r.Teammate()
			mate.Speed = 1
			n := r.Issue(rig.Fix)
			// A reaction that never gets through keeps the first holder from publishing.
			lift := r.GitHub.Inject(githubtest.Fault{Path: "/reactions", Kind: githubtest.Hang})
			daemon := r.Start()
			r.AwaitSignal(n, "run", func(s rig.Signal) bool { return len(s.Attempts) > 0 && s.Attempts[0].Outcome != "running" })
			daemon.Kill()
			lift()
			before := len(r.Runs())

			mate.Once()
			contains(t, "the reason", mate.Signal(n).Reason, "claimed by")
			mate.AwaitSignal(n, "stale", func(s rig.Signal) bool { return strings.Contains(s.Reason, "stale") })
			mate.Once()
			equal(t, "runs while the claim is stale", len(r.Runs()), before)

			if how == "by setting" {
				mate.Configure(`{"auto_steal_stale_locks": true}`)
			} else {
				mate.Sentinel("retry", "--steal", "1")
			}
			mate.Once()
			equal(t, "state", mate.Signal(n).State, "succeeded")

			// The first holder wakes up, perhaps with a result, and must not publish it.
			head := pull(t, r).HeadSHA
			r.Start()
			awaitEnd(r, n)
			equal(t, "the branch", pull(t, r).HeadSHA, head)
			equal(t, "runs", len(r.Runs()), before+1)
			comment(t, r, n)
		})
	}
}

func TestLostStateFolderRedoesNothing(t *testing.T) {
	r := setUp(t, `{"sentinel.escalation.enabled": false}`)
	r.Agent(`[ "$SENTINEL_ISSUE" = 1 ] && fix`)
	fixed, failed := r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.Once()
	must(t, os.Rename(r.State, r.State+".lost"))
	r.Once()

	same(t, "states", []string{r.Signal(fixed).State, r.Signal(failed).State}, "succeeded", "failed")
	equal(t, "runs", len(r.Runs()), 2)
	comment(t, r, fixed)
	comment(t, r, failed)
	pull(t, r)
}

func TestTeammateFindsALaterRoundsPullRequest(t *testing.T) {
	r := setUp(t)
	n := r.Issue(rig.Fix)
	r.Once()
	r.GitHub.CloseIssue(pull(t, r).Number)
	r.GitHub.Label(n, rig.Fix)
	r.Once()
	r.GitHub.Label(n, rig.Fix)
	r.Teammate().Once()
	equal(t, "runs", len(r.Runs()), 3)
	equal(t, "pull requests, one closed and one open", len(r.GitHub.Pulls()), 2)
}

func TestOlderBackupRedoesNothing(t *testing.T) {
	r := setUp(t)
	r.Agent("hold go; fix")
	n, backup, ledger := r.Issue(rig.Fix), filepath.Join(t.TempDir(), "backup.db"), filepath.Join(r.State, "ledger.db")
	r.Start()
	r.AwaitRuns(1)
	r.Sentinel("ledger", "backup", backup)
	r.Release("go")
	r.Await(n, "succeeded")
	r.Sentinel("stop")

	must(t, os.Rename(backup, ledger))
	contains(t, "run --once", onceFails(t, r), "ledger.db.head")
	must(t, os.Remove(ledger+".head"))
	r.Once()
	doneOnce(t, r, n)
}
