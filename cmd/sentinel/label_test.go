package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

func TestLabelBecomesADraftAndStaysFinished(t *testing.T) {
	r := setUp(t)
	r.Checkout.Write(gittest.Files{"notes/README": "Work in progress.\n"})
	before, main := r.Checkout.Git("status", "--porcelain", "--branch"), r.Origin.Head()
	n := r.Issue(rig.Fix)
	r.Once()

	s, pr := only(t, "signals", r.Status().Signals), pull(t, r)
	same(t, "signal", []string{s.Repo, s.Label, s.State, s.Evidence, s.PullRequest}, "acme/widgets", rig.Fix, "succeeded", "proven", pr.URL)
	same(t, "attempts", s.Attempts, rig.Attempt{Number: 1, Model: "junior", TimeoutSeconds: 480 * 60, Outcome: "succeeded"})
	same(t, "reactions", r.GitHub.Reactions(n), "eyes")
	equal(t, "draft", pr.Draft, true)
	contains(t, "the pull request", pr.Body, "proven", "Closes #1")
	contains(t, "the comment", comment(t, r, n), "proven", "#2", "junior", "Wrote the missing note.", "FAIL tests/issue_1.sh")
	lacks(t, "the comment", comment(t, r, n), "\\`")
	equal(t, "the change", r.Origin.Git("diff", "--name-only", "main", pr.Head), "notes/1\ntests/issue_1.sh")
	equal(t, "its parent", r.Origin.Git("rev-parse", pr.Head+"^"), main)
	equal(t, "main", r.Origin.Head(), main)
	equal(t, "the user's checkout", r.Checkout.Git("status", "--porcelain", "--branch"), before)

	var printed []string
	for _, e := range r.Events() {
		printed = append(printed, e.JSON)
	}
	same(t, "events --json", slices.Collect(strings.Lines(r.Sentinel("events", "--json"))), printed...)

	r.Start()
	awaitPolls(r, 3)
	events, quota := len(r.Events()), r.GitHub.QuotaUsed()
	awaitPolls(r, 2)
	equal(t, "events after idle polls", len(r.Events()), events)
	equal(t, "quota after idle polls", r.GitHub.QuotaUsed(), quota)
	equal(t, "runs", len(r.Runs()), 1)
	comment(t, r, n)
}

func TestEveryConfiguredLabelFiresWhateverTheText(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.sources.github_labels.labels": ["agent-todo: fix", "Bot: Chore"]}`)
	r.Agent(`repair; [ "$SENTINEL_ISSUE" = 1 ] || yes "$(printf 'é€😀%.0s' $(seq 30))" | head -c 300000`)
	shouted := r.GitHub.AddIssue(githubtest.Issue{Title: "No body", Labels: []string{"AGENT-TODO: FIX"}})
	long := r.GitHub.AddIssue(githubtest.Issue{Title: strings.Repeat("😀", 256), Body: "x" + strings.Repeat("😀", 65535), Labels: []string{"bot: chore"}})
	r.Issue("bug", rig.Replicate)
	r.Once()

	equal(t, "signals", len(r.Status().Signals), 2)
	equal(t, "pull requests", len(r.GitHub.Pulls()), 2)
	contains(t, "the prompt", r.Prompt(long), "x"+strings.Repeat("😀", 1000))
	valid := func(what, text string) { equal(t, what+" is valid text", utf8.ValidString(text), true) }
	report := func(text string) {
		valid("the report", text)
		first, _, _ := strings.Cut(text, "\n")
		contains(t, "with no test command, a report's first line", first, "unverified")
	}
	for _, n := range []int{shouted, long} {
		equal(t, "evidence", r.Signal(n).Evidence, "unverified")
		valid("the prompt", r.Prompt(n))
		report(comment(t, r, n))
	}
	for _, pr := range r.GitHub.Pulls() {
		valid("the title", pr.Title)
		equal(t, "the title fits", utf8.RuneCountInString(pr.Title) <= 256, true)
		report(pr.Body)
	}
}

func TestReplicateGoesFirstAndSeedsTheFix(t *testing.T) {
	r := setUp(t)
	r.Agent(`if [ -e tests/issue_1.sh ]; then repair; else replicate; fi`)
	n := r.Issue(rig.Fix, rig.Replicate)
	r.Once()

	for _, s := range r.Status().Signals {
		same(t, s.Label, []string{s.State, s.Evidence}, "succeeded", "proven")
		equal(t, s.Label+" has a pull request", s.PullRequest != "", s.Label == rig.Fix)
	}
	comments := r.GitHub.Comments(n)
	if len(comments) != 2 {
		t.Fatalf("got comments %+v, want two", comments)
	}
	contains(t, "the first comment", comments[0].Body, "grep -q fixed notes/1", "sentinel/1-replicate")
	equal(t, "branches", len(branches(r)), 2)
	equal(t, "the fix", r.Origin.Git("diff", "--name-only", "main", pull(t, r).Head), "notes/1\ntests/issue_1.sh")
}

func TestRelabelAndRetryStartANewRound(t *testing.T) {
	r := setUp(t)
	r.Agent("hold never")
	n := r.Issue(rig.Fix)
	r.Start()
	r.AwaitRuns(1)
	round := func(number int, evidence string) {
		t.Helper()
		r.AwaitSignal(n, fmt.Sprint("in round ", number), func(s rig.Signal) bool { return s.Round == number })
		equal(t, "evidence", r.Await(n, "succeeded").Evidence, evidence)
		equal(t, "comments", len(r.GitHub.Comments(n)), number-1)
	}

	// During a run, it starts over with the new text.
	r.Agent("fix")
	r.GitHub.EditBody(githubtest.Maintainer, n, "Put better.")
	r.GitHub.Label(n, rig.Fix)
	round(2, "proven")
	contains(t, "the prompt", r.Prompt(n), "Put better.")
	awaitNoPanes(r)
	first := pull(t, r)

	// Later ones continue the open pull request, wherever the default branch has gone.
	r.Origin.Git("update-ref", "refs/heads/main", r.Origin.Git("commit-tree", "-p", "main", "-m", "Move on", "main^{tree}"))
	r.Sentinel("retry", "1")
	round(3, "proven")
	r.Configure(noTests)
	r.Sentinel("reload")
	r.GitHub.Label(n, rig.Fix)
	round(4, "unverified")
	equal(t, "the first commit", r.Origin.Git("rev-parse", pull(t, r).Head+"~2"), first.HeadSHA)

	r.GitHub.CloseIssue(first.Number)
	r.GitHub.Label(n, rig.Fix)
	round(5, "unverified")
	pulls := r.GitHub.Pulls()
	equal(t, "pull requests once the first is closed", len(pulls), 2)
	equal(t, "the new start", r.Origin.Git("rev-parse", pulls[len(pulls)-1].Head+"^"), r.Origin.Head())
}

func TestPoolIsBoundedAndOldestFirst(t *testing.T) {
	// With one poll only, a slot cannot be refilled by the next.
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 2, "sentinel.schedule": "@every 1h"}`)
	r.Agent(`hold "go-$SENTINEL_ISSUE"; fix`)
	for range 4 {
		r.Issue(rig.Fix)
	}
	states := func() (list []string) {
		for n := 1; n <= 4; n++ {
			list = append(list, r.Signal(n).State)
		}
		return list
	}
	r.Start()
	r.AwaitRuns(2)
	r.Await(3, "queued")
	r.Await(4, "queued")
	same(t, "states", states(), "running", "running", "queued", "queued")

	// A comment that GitHub never takes must not hold the slot.
	r.GitHub.Inject(githubtest.Fault{Method: "POST", Path: "/issues/2/comments", Kind: githubtest.Hang})
	r.Release("go-2")
	r.AwaitRuns(3)
	r.AwaitSignal(2, "succeeded", func(s rig.Signal) bool { return s.State == "succeeded" })
	same(t, "states", states(), "running", "succeeded", "running", "queued")
}

func TestCancellingEndsOnlyThatAgent(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 3}`)
	r.Agent("hold go; fix")
	unlabelled, closed := r.Issue(rig.Fix), r.Issue(rig.Fix)
	for range 9 {
		r.Issue()
	}
	spared, queued := r.Issue(rig.Fix), r.Issue(rig.Fix) // 12 begins as 1 does
	r.Start()
	r.AwaitRuns(3)
	r.GitHub.Unlabel(queued, rig.Fix)
	r.Await(queued, "cancelled")
	r.GitHub.Unlabel(unlabelled, rig.Fix)
	r.GitHub.CloseIssue(closed)
	r.Await(unlabelled, "cancelled")
	r.Await(closed, "cancelled")
	r.Until("one pane is left", func() bool { return len(r.Tmux("list-sessions", "-F", "#S")) == 1 })

	r.Release("go")
	same(t, "the spared issue's attempts", outcomes(r.Await(spared, "succeeded")), "succeeded")
	same(t, "branches", branches(r), pull(t, r).Head)
	equal(t, "runs", len(r.Runs()), 3)

	r.Agent("hold never")
	r.GitHub.Label(unlabelled, rig.Fix)
	equal(t, "the round once it is labelled again", r.Await(unlabelled, "running").Round, 2)
}
