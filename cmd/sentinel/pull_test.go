package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

func message(r *rig.Rig, commit string) string {
	return r.Origin.Git("log", "-1", "--format=%B", commit)
}

// pushAsPerson adds an unsigned commit to a branch of the origin.
func pushAsPerson(t *testing.T, r *rig.Rig, branch string) string {
	t.Helper()
	clone := gittest.At(t, t.TempDir())
	clone.Git("clone", "--quiet", "--branch", branch, r.Origin.Dir, ".")
	commit := clone.Commit("Polish", gittest.Files{"notes/polish": "By hand.\n"})
	clone.Git("push", "--quiet")
	return commit
}

func awaitComments(r *rig.Rig, n, count int) {
	r.Until(fmt.Sprintf("#%d has %d comments", n, count), func() bool { return len(r.GitHub.Comments(n)) >= count })
}

func TestReadyLetsCIRunAndMergeIsRecorded(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	r.Start()
	r.Await(n, "succeeded")
	draft := pull(t, r)
	contains(t, "the draft's commit", message(r, draft.Head), "[skip ci]")

	r.GitHub.MarkReady(draft.Number)
	r.Until("the commit is replaced", func() bool { return pull(t, r).HeadSHA != draft.HeadSHA })
	lacks(t, "the branch", r.Origin.Git("log", "--format=%B", draft.Head), "[skip ci]")
	equal(t, "the tree", r.Origin.Git("diff", draft.HeadSHA, draft.Head), "")

	key, err := os.ReadFile(filepath.Join(r.State, "signing_key.pub"))
	must(t, err)
	signers := filepath.Join(t.TempDir(), "signers")
	must(t, os.WriteFile(signers, append([]byte("* "), key...), 0o600))
	r.Origin.Git("-c", "gpg.ssh.allowedSignersFile="+signers, "verify-commit", draft.HeadSHA, draft.Head)

	r.GitHub.Merge(draft.Number)
	r.GitHub.CloseIssue(n)
	equal(t, "state", r.AwaitSignal(n, "merged", func(s rig.Signal) bool { return s.PullState == "merged" }).State, "succeeded")
	comment(t, r, n)
}

func TestSigningEnforcement(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue()
	round := func(mode string) rig.Signal {
		r.Configure(`{"signing_enforcement": "` + mode + `"}`)
		r.GitHub.Label(n, rig.Fix)
		r.Once()
		return r.Signal(n)
	}
	signed := func() bool { return strings.Contains(r.Origin.Git("cat-file", "commit", pull(t, r).Head), "gpgsig") }
	round("enforce")
	equal(t, "signed", signed(), true)
	unsigned := pushAsPerson(t, r, pull(t, r).Head)

	s := round("enforce")
	equal(t, "state", s.State, "refused")
	contains(t, "the reason", s.Reason, unsigned[:7])
	equal(t, "runs", len(r.Runs()), 1)

	for _, mode := range []string{"audit", "off"} {
		equal(t, "state under "+mode, round(mode).State, "succeeded")
		equal(t, "signed under "+mode, signed(), mode == "audit")
		equal(t, "warnings after "+mode, len(r.Events("run.warned")), 1)
	}
}

func TestReviewIsAddressedOnTopOfAPersonsCommit(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	r.Start()
	r.Await(n, "succeeded")
	pr := pull(t, r)
	r.Agent("hold go; repair")
	r.GitHub.AddReview(pr.Number, githubtest.Review{Author: githubtest.Stranger, Body: "A stranger's wish."})
	r.GitHub.AddReview(pr.Number, githubtest.Review{State: "APPROVED", Body: "Fine."})
	awaitPolls(r, 2)
	equal(t, "runs before a writer asks", len(r.Runs()), 1)

	r.GitHub.AddReview(pr.Number, githubtest.Review{Body: "Say it twice.", Inline: []githubtest.Inline{{Path: "notes/1", Line: 1, Body: "This line."}}})
	r.AwaitRuns(2)
	person := pushAsPerson(t, r, pr.Head)
	r.Release("go")
	awaitComments(r, pr.Number, 1)

	same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
	contains(t, "the prompt", r.Prompt(n), "Say it twice.", "notes/1", "This line.")
	lacks(t, "the prompt", r.Prompt(n), "A stranger's wish.")
	equal(t, "the new commit's parent", r.Origin.Git("rev-parse", pull(t, r).Head+"^"), person)
	equal(t, "the person's file", r.Origin.Git("show", pr.Head+":notes/polish"), "By hand.")
	contains(t, "the answer", comment(t, r, pr.Number), "review")
	comment(t, r, n)
}

func TestReadyDoesNotCoverCodeThatComesLater(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	r.Once()
	pr := pull(t, r)
	r.Agent("hold go; repair")
	r.GitHub.AddReview(pr.Number, githubtest.Review{Body: "Say it twice."})
	r.Start()
	r.AwaitRuns(2)
	r.GitHub.MarkReady(pr.Number)
	awaitPolls(r, 2)
	r.Release("go")
	awaitComments(r, pr.Number, 1)
	r.AwaitSignal(n, "ready", func(s rig.Signal) bool { return s.PullState == "open" && len(s.Unsent) == 0 })

	contains(t, "the commit that nobody has read", message(r, pr.Head), "[skip ci]")
	contains(t, "the answer", comment(t, r, pr.Number), "CI is skipped")
}

func TestMergeDuringAFollowUpPublishesNothingMore(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.schedule": "@every 1h"}`)
	n := r.Issue(rig.Fix)
	r.Once()
	pr := pull(t, r)
	r.Agent("hold go; repair")
	r.GitHub.AddReview(pr.Number, githubtest.Review{Body: "Say it twice."})
	once := r.Start("--once")
	r.AwaitRuns(2)
	r.GitHub.Merge(pr.Number)
	r.GitHub.CloseIssue(n)
	r.Origin.Git("branch", "-D", pr.Head)
	r.Release("go")
	must(t, once.Wait())
	r.Once()

	s := r.Signal(n)
	same(t, "signal", []string{s.State, s.PullState}, "succeeded", "merged")
	same(t, "branches", branches(r))
	equal(t, "runs", len(r.Runs()), 2)
	equal(t, "comments on the merged pull request", len(r.GitHub.Comments(pr.Number)), 0)
	pull(t, r)
}
