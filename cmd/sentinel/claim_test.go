package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

func TestTeammatesShareAPullRequestAndAnswerEachReviewOnce(t *testing.T) {
	r := setUp(t, noTests)
	mate, n := r.Teammate(), r.Issue(rig.Fix)
	r.Once()
	r.GitHub.CloseIssue(pull(t, r).Number)
	r.GitHub.Label(n, rig.Fix)
	r.Once()
	pr := r.GitHub.Pulls()[1]
	r.GitHub.AddReview(pr.Number, githubtest.Review{Author: githubtest.Operator, State: "COMMENTED", Body: "Say it twice."})
	r.Once()
	comment(t, r, pr.Number)
	answered := r.Origin.Git("rev-parse", pr.Head)

	r.GitHub.Label(n, rig.Fix)
	mate.Once()
	equal(t, "the parent of the teammate's commit", r.Origin.Git("rev-parse", pr.Head+"^"), answered)
	mate.Once()
	r.Once()
	equal(t, "runs of three rounds and a review", len(r.Runs()), 4)

	r.GitHub.AddReview(pr.Number, githubtest.Review{Body: "Once more."})
	mate.Once()
	r.Start()
	r.Until("the first has heard of the answer", func() bool {
		return len(r.Events("round.ended")) == 5
	})
	lacks(t, "the prompt", r.Prompt(n), "Say it twice.")
	equal(t, "runs after one more review", len(r.Runs()), 5)
	equal(t, "answers", len(r.GitHub.Comments(pr.Number)), 2)
	equal(t, "pull requests, one closed and one open", len(r.GitHub.Pulls()), 2)
}

func TestStaleClaimIsTakenOnlyOnPurpose(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.enabled": false}`)
	mate := r.Teammate()
	// The holder's claims soon turn stale, whether or not its agents end in time.
	r.Configure(`{"sentinel.default_agent.timeout_minutes": 5, "sentinel.verification.timeout_minutes": 1}`)
	byCommand, bySetting := r.Issue(rig.Fix), r.Issue(rig.Fix)
	both := []int{byCommand, bySetting}
	// A reaction that never gets through keeps the holder from publishing.
	lift := r.GitHub.Inject(githubtest.Fault{Path: "/reactions", Kind: githubtest.Hang})
	daemon := r.Start()
	for _, n := range both {
		r.AwaitSignal(n, "run", func(s rig.Signal) bool { return len(s.Unsent) > 1 })
	}
	daemon.Kill()
	lift()
	before := len(r.Runs())

	mate.Start()
	for _, n := range both {
		stale := mate.AwaitSignal(n, "stale", func(s rig.Signal) bool { return strings.Contains(s.Reason, "stale") })
		contains(t, "the reason", stale.Reason, "claimed by")
	}
	mate.Sentinel("retry", "--steal", strconv.Itoa(byCommand))
	mate.Await(byCommand, "succeeded")
	awaitPolls(mate, 2)
	equal(t, "runs while the other claim is stale", len(r.Runs()), before+1)
	mate.Sentinel("config", "set", "auto_steal_stale_locks", "true")
	mate.Await(bySetting, "succeeded")

	// The holder wakes up, perhaps with results, and must not publish them.
	published := r.Origin.Git("for-each-ref", "refs/heads/")
	r.Start()
	for _, n := range both {
		awaitEnd(r, n)
		comment(t, r, n)
	}
	equal(t, "the branches", r.Origin.Git("for-each-ref", "refs/heads/"), published)
	equal(t, "runs", len(r.Runs()), before+2)
}

func TestLostStateFolderRedoesNothingAndMissesNothing(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.enabled": false}`)
	r.Agent(`[ "$SENTINEL_ISSUE" = 1 ] && fix`)
	fixed, failed, unlabelled := r.Issue(rig.Fix), r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.Once()
	r.GitHub.Unlabel(unlabelled, rig.Fix)
	must(t, os.Rename(r.State, r.State+".lost"))
	r.Once()
	same(t, "states", []string{r.Signal(fixed).State, r.Signal(failed).State}, "succeeded", "failed")
	equal(t, "runs", len(r.Runs()), 3)

	pr := pull(t, r)
	r.GitHub.AddReview(pr.Number, githubtest.Review{Body: "Say it twice."})
	r.GitHub.AddComment(githubtest.Maintainer, unlabelled, "/sentinel fix")
	r.Start()
	awaitComments(r, pr.Number, 1)
	awaitComments(r, unlabelled, 3)
	contains(t, "the pull request", r.Await(fixed, "succeeded").PullRequest, "/pull/"+strconv.Itoa(pr.Number))
	equal(t, "the answer's parent", r.Origin.Git("rev-parse", pull(t, r).Head+"^"), pr.HeadSHA)
	equal(t, "runs after a review and a comment", len(r.Runs()), 5)
	comment(t, r, fixed)
	comment(t, r, failed)
}

func TestAnOlderOrMissingLedgerRedoesAndReusesNothing(t *testing.T) {
	r := setUp(t, noTests)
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

	// With no ledger, runs are numbered afresh, though the old ones' folders remain.
	r.Agent("hold never")
	r.GitHub.Label(n, rig.Fix)
	daemon := r.Start()
	r.AwaitRuns(2)
	daemon.Kill()
	must(t, os.Remove(ledger))
	r.Agent("repair")
	r.GitHub.Label(n, rig.Fix)
	r.Start()
	r.AwaitSignal(n, "claimed by the ledger that is gone", func(s rig.Signal) bool { return strings.Contains(s.Reason, "claimed by") })
	awaitNoPanes(r)
	r.Sentinel("retry", "--steal", strconv.Itoa(n))
	r.Await(n, "succeeded")
	equal(t, "runs", len(r.Runs()), 3)
	equal(t, "the note", r.Origin.Git("show", pull(t, r).Head+":notes/1"), "fixed\nfixed")
}

func TestAnAgentEndsWithItsStateFolder(t *testing.T) {
	r := setUp(t, noTests)
	r.Agent("hold never")
	n, daemon := r.Issue(rig.Fix), r.Start()
	r.AwaitRuns(1)
	daemon.Kill()
	must(t, os.Rename(r.State, r.State+".lost"))
	awaitNoPanes(r)
	r.Agent("fix")
	r.Once()
	r.Sentinel("retry", "--steal", strconv.Itoa(n))
	r.Once()
	same(t, "attempts", outcomes(r.Signal(n)), "succeeded")
}
