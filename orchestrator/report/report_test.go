package report

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

var update = flag.Bool("update", false, "rewrite testdata; read the result as a maintainer would")

const testDiff = "--- a/test_cart.py\n+++ b/test_cart.py\n@@ -1,2 +1,6 @@\n+# See #12.\n+@pytest.mark.parametrize(\"n\", [0])\n+def test_empty(n):\n+    assert render(n) == \"<!-- empty -->\"\n"

func check(kind verdict.CheckKind, tree verdict.Tree, command, output string) verdict.Check {
	return verdict.Check{Kind: kind, Tree: tree, Command: command, Passed: output == "", Detail: "exit 1", Output: output}
}

// proven is a round whose first attempt was a proven fix.
func proven() core.History {
	const failure = "FAILED test_cart.py::test_empty - ZeroDivisionError\n1 failed, 41 passed\n"
	head := core.Head{Branch: "sentinel/12-fix-1a2b3c4d", Commit: strings.Repeat("c0ffee", 7)[:40], SkipsCI: true}
	key := sources.Key{Issue: 12, Label: "agent-todo: fix"}
	return core.History{
		Trigger: sources.Trigger{Key: key, Title: "An empty cart crashes"},
		Signal: &core.Signal{
			ID: "12-fix-1a2b3c4d", Subject: core.Subject{Key: key}, Phase: core.Succeeded, Head: head,
			Pull: core.Pull{Number: 13, Draft: true}, Round: core.Round{Proof: verdict.ProveFix, Attempts: make([]core.Attempt, 1)},
		},
		Runs: []core.EndedRun{{Run: core.Run{Attempt: 1, Model: "small"}, Head: head, Verdict: verdict.Verdict{
			Outcome: verdict.Succeeded, Elapsed: 190 * time.Second, CostUSD: 0.42, Base: strings.Repeat("ba5e", 10), Commit: strings.Repeat("a9e7", 10),
			Summary: "average() divided by the number of items. It now returns 0 for an empty cart.",
			Evidence: verdict.Evidence{
				Grade: verdict.Proven, Cause: "Fails twice without the fix and passes with it: `test_empty`.", Tests: []string{"test_empty"},
				Checks: []verdict.Check{
					check(verdict.Lint, verdict.ResultTree, "ruff check .", ""), check(verdict.Test, verdict.ResultTree, "pytest", ""),
					check(verdict.Test, verdict.BaseTree, "pytest", ""),
					check(verdict.Test, verdict.BeforeTree, "pytest", failure), check(verdict.Test, verdict.BeforeTree, "pytest", failure),
				},
			},
		}}},
	}
}

func failed(h *core.History, reason string) { h.Signal.Phase, h.Signal.Reason = core.Failed, reason }

func unpublished(h *core.History, reason string) {
	failed(h, reason)
	h.Signal.Head, h.Signal.Pull, h.Runs[0].Head = core.Head{}, core.Pull{}, core.Head{}
}

// endings change a proven fix, given its run's verdict, into each other kind of ending.
var endings = map[string]func(h *core.History, v *verdict.Verdict){
	"proven": func(*core.History, *verdict.Verdict) {},
	"tested": func(h *core.History, v *verdict.Verdict) {
		v.Evidence = verdict.Evidence{
			Grade: verdict.Tested, Cause: "Lint and tests pass, but existing tests were weakened.", Checks: v.Evidence.Checks[:2],
			Warnings: []string{"`test_total` was deleted."}, Findings: []string{"cart.py:40 repeats order.py:18."},
		}
		v.Notes, v.Repairs = []string{"decision: kept the old signature"}, 2
		h.Runs[0].Notices = []verdict.Notice{{Kind: verdict.Warned, Text: "the branch has commits that no allowed key signed"}}
		h.Signal.Round.CI, h.Signal.Head.SkipsCI = core.CIAbsent, false
	},
	"unverified": func(h *core.History, v *verdict.Verdict) {
		v.Evidence, h.Runs[0].Run.Unpriced = verdict.Evidence{Grade: verdict.Unverified, Cause: "No test command is configured."}, true
	},
	"replicated": func(h *core.History, v *verdict.Verdict) {
		h.Signal.Round.Proof, h.Signal.Pull, v.Summary = verdict.ProveFailure, core.Pull{}, ""
		v.Evidence.Cause, v.Evidence.TestDiff = "Fails twice on the unfixed code, as it should: `test_empty`.", testDiff
		v.Evidence.Checks = v.Evidence.Checks[2:]
		v.Evidence.Checks[1].Tree, v.Evidence.Checks[2].Tree = verdict.ResultTree, verdict.ResultTree
	},
	"workflow": func(h *core.History, _ *verdict.Verdict) {
		h.Signal.Key, h.Signal.Round.CI, h.Signal.Head.SkipsCI = sources.Key{Source: "ci", Name: "Build"}, core.CIPassed, false
	},
	"reviewed": func(h *core.History, _ *verdict.Verdict) {
		h.Runs = append(h.Runs, h.Runs[0])
		h.Runs[1].FollowUp, h.Signal.Round.ReviewFollowUps, h.Signal.Pull.Draft = core.AfterReview, 1, false
	},
	"declined": func(h *core.History, _ *verdict.Verdict) {
		h.Declined, h.Signal.Reason = true, "this round has had its 3 review follow-ups; apply the label afresh for more"
	},
	"checks_failed": func(h *core.History, v *verdict.Verdict) {
		v.Outcome, v.Reason, v.Repairs = verdict.ChecksFailed, "`pytest` fails on the result.", 2
		v.Evidence = verdict.Evidence{Checks: append(v.Evidence.Checks[:1], check(verdict.Test, verdict.ResultTree, "pytest", "FAILED test_total\n"))}
		unpublished(h, v.Reason)
		h.Runs[0].Run, h.Signal.Round.Attempts = core.Run{Attempt: 2, Model: "large"}, make([]core.Attempt, 2)
		timedOut := verdict.Verdict{Outcome: verdict.TimedOut, Reason: "the agent ran past its 30m", Elapsed: 30 * time.Minute, CostUSD: 2}
		h.Runs = append([]core.EndedRun{{Run: core.Run{Attempt: 1, Model: "small"}, Verdict: timedOut}}, h.Runs...)
	},
	"gave_up": func(h *core.History, v *verdict.Verdict) {
		*v = verdict.Verdict{Outcome: verdict.GaveUp, Reason: "the agent gave up", Summary: "The crash needs a database that I cannot reach.", Elapsed: time.Minute}
		unpublished(h, v.Reason)
	},
	"infrastructure": func(h *core.History, v *verdict.Verdict) {
		*v = verdict.Verdict{Outcome: verdict.Infrastructure, Reason: "`npm ci` failed"}
		unpublished(h, "6 infrastructure failures in a row; the last: "+v.Reason)
		h.Runs = append(h.Runs, h.Runs[0])
	},
	"no_pull_request": func(h *core.History, _ *verdict.Verdict) {
		failed(h, "the result passed its checks but could not be published: pull requests are turned off")
		h.Signal.Pull = core.Pull{}
	},
	"ci_failed": func(h *core.History, _ *verdict.Verdict) {
		failed(h, "CI still fails after 3 follow-ups")
		h.Signal.Round.CI, h.FailedChecks, h.Runs[0].FollowUp = core.CIFailed, []string{"unit (windows)", "docs"}, core.AfterCI
	},
	"review_failed": func(h *core.History, _ *verdict.Verdict) {
		failed(h, "the review could not be addressed: the agent changed nothing")
		h.Signal.Round.ReviewFollowUps = 1
		h.Runs = append(h.Runs, core.EndedRun{Run: h.Runs[0].Run, FollowUp: core.AfterReview, Verdict: verdict.Verdict{Outcome: verdict.NoChange}})
	},
}

func ending(name string) core.History {
	h := proven()
	endings[name](&h, &h.Runs[0].Verdict)
	return h
}

func TestEveryEndingReadsAsItsFileDoes(t *testing.T) {
	reports := map[string]string{}
	for name := range endings {
		reports[name] = Comment(ending(name))
	}
	for _, name := range []string{"proven", "workflow"} {
		reports[name+"_pull"] = PullRequest(ending(name))
	}
	for name, got := range reports {
		file := "testdata/" + name + ".md"
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s (%v) is now:\n%s", file, err, got)
		}
	}
}

func TestTheFirstLineGivesTheGrade(t *testing.T) {
	for _, grade := range []string{"proven", "tested", "unverified"} {
		for _, report := range []string{Comment(ending(grade)), PullRequest(ending(grade))} {
			if first, _, _ := strings.Cut(report, "\n"); !strings.Contains(first, grade) {
				t.Errorf("a result that is %s starts with %q", grade, first)
			}
		}
	}
}

func TestCodeInACommentCanBeCopied(t *testing.T) {
	const command, output = "npx jest -t '#12' @acme/cart", "at @acme/cart (cart.js:3) #12 <!DOCTYPE html>"
	h := ending("replicated")
	h.Runs[0].Verdict.Evidence.Checks = []verdict.Check{check(verdict.Test, verdict.ResultTree, command, output)}
	for _, want := range []string{testDiff, command, output} {
		if got := Comment(h); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestALongTableKeepsTheCommandThatFailed(t *testing.T) {
	h := ending("checks_failed")
	checks := &h.Runs[1].Verdict.Evidence.Checks
	for i := range 100 {
		*checks = append([]verdict.Check{check(verdict.Lint, verdict.ResultTree, strings.Repeat("x", i+1), "")}, *checks...)
	}
	if got := Comment(h); !strings.Contains(got, "| `pytest` | ❌") {
		t.Error(got)
	}
}

func TestCommitMessages(t *testing.T) {
	h := proven()
	h.Trigger.Title, h.Signal.Round.FollowUp = "C# crash, fixes #3 for @ann [skip ci]", core.AfterCI
	const want = "Answer CI: C# crash, fixes # 3 for @ ann (skip ci) (#12)\n\nEvidence: proven\nModel: small\n"
	if got := CommitMessage(h, h.Runs[0].Run, h.Runs[0].Verdict); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Title(ending("replicated")); got != "Reproduce #12: An empty cart crashes" {
		t.Errorf("a replicate is called %q", got)
	}
}
