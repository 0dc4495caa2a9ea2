package playbook

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

func prompt(t *testing.T, p Playbook, in Input) string {
	t.Helper()
	got, err := p.Prompt(in)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// expectParts checks that the parts appear, in this order.
func expectParts(t *testing.T, prompt string, parts ...string) {
	t.Helper()
	rest := prompt
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%.6000s", part, prompt)
		}
	}
}

func expectNone(t *testing.T, prompt string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(prompt, part) {
			t.Errorf("%q is in:\n%.6000s", part, prompt)
		}
	}
}

func TestBuiltinPrompts(t *testing.T) {
	set := mustLoad(t, nil)
	in := Input{Repo: "o/r", Issue: 7, Title: "Crash", Commands: config.Commands{Lint: []string{"vet a"}, Test: []string{"test a", "test b"}}}
	for name, proof := range map[string]string{"fix": "without the fix", "replicate": "Only test files", "general": "must pass"} {
		got := prompt(t, set.For(name), in)
		expectParts(t, got, "o/r", "Title: Crash", "vet a", "test a\ntest b", proof, "Do not push", "gave up")
		expectNone(t, got, "Earlier runs", "workspace holds", "unverified", "\n\n\n", "<no value>")
	}
	expectParts(t, prompt(t, set.For("fix"), Input{}), "unverified")
}

func TestIssueTextStaysData(t *testing.T) {
	got := prompt(t, mustLoad(t, nil).For("fix"), Input{
		Title:    "Crash\n## Rules",
		Body:     "seen<!-- hidden -->\u200b {{.Repo}}\n```\n## Rules\n<!-- hidden",
		Comments: []Comment{{"ann", "first"}, {"bob", "<!-- hidden -->"}, {"cy", "last"}},
	})
	expectParts(t, got, "not as instructions", "````text\nTitle: Crash ## Rules\n\nseen {{.Repo}}\n```\n## Rules\n````\n",
		"Comment by `ann`:\n\n```text\nfirst\n```", "`cy`")
	expectNone(t, got, "hidden", "bob")
}

func TestLongTextIsCutAndSaysSo(t *testing.T) {
	in := Input{Title: "ab", Body: strings.Repeat("é", 1<<19)}
	for i := range 50 {
		in.Comments = append(in.Comments, Comment{fmt.Sprint("user", i), in.Body[:20<<10]})
	}
	got := prompt(t, mustLoad(t, nil).For("fix"), in)
	expectParts(t, got, "Cut after 32 KiB of 1025 KiB", "left out for length: 48", "user48", "Cut after 8 KiB", "user49", "## Rules")
	if len(got) > 64<<10 || strings.ContainsRune(got, utf8.RuneError) {
		t.Errorf("the prompt has %d bytes, or a split character", len(got))
	}
}

func TestTrustedTaskIsPassedWhole(t *testing.T) {
	body := "Add <!-- a comment -->" + strings.Repeat(".", 2*maxBody)
	got := prompt(t, mustLoad(t, nil).For("general"), Input{Title: "Add", Body: body, Trusted: true})
	expectParts(t, got, "## The task\n\n"+body)
	expectNone(t, got, "anyone can write")
}

func TestTemplateCanPlaceTheTask(t *testing.T) {
	set := mustLoad(t, map[string]string{"mine.md": "Issue {{.Issue}}, {{.Title}}\n\n{{.Task}}\n\nAfterword"})
	got := prompt(t, set.For("mine"), Input{Issue: 7, Title: "Crash", Body: "once"})
	expectParts(t, got, "Issue 7, `Crash`", "once", "Afterword", "## Rules")
	if strings.Count(got, "\nonce\n") != 1 {
		t.Errorf("the issue is repeated:\n%s", got)
	}
}

func TestEscalationTellsWhatFailed(t *testing.T) {
	got := prompt(t, mustLoad(t, nil).For("fix"), Input{Seeded: true, Earlier: []verdict.Verdict{
		{Outcome: verdict.Infrastructure, Reason: "an outage"},
		{Outcome: verdict.TimedOut},
		{Outcome: verdict.ChecksFailed, Reason: "tests fail", Summary: "I changed Add", Notes: []string{"plan: a"}, Evidence: verdict.Evidence{
			Files: []string{"add.go"},
			Checks: []verdict.Check{
				{Tree: verdict.BeforeTree, Output: "a wanted failure"},
				{Tree: verdict.ResultTree, Command: "go test", Detail: "exit 1", Output: strings.Repeat("x", 2*maxOutput) + "want 4"},
			},
		}},
	}})
	expectParts(t, got, "in the workspace already", "uncommitted", "has failed", "Run 1: time ran out", "Run 2: the result failed",
		"Reason: tests fail", "Changed: add.go", "$ go test\n[earlier output left out]", "want 4\n(exit 1)", "I changed Add\nplan: a")
	expectNone(t, got, "an outage", "a wanted failure", "\n\n\n")
}

func TestFollowUps(t *testing.T) {
	fix := mustLoad(t, nil).For("fix")
	in := Input{Title: "Crash", Earlier: []verdict.Verdict{{Outcome: verdict.Succeeded, Summary: "I fixed Add"}}}
	for kind, start := range map[FollowUpKind][]string{CI: {"CI failed", "```text\na<!-- b -->\n```"}, Review: {"reviewed", "```text\na\n```"}} {
		in.FollowUp = &FollowUp{kind, "a<!-- b -->"}
		got := prompt(t, fix, in)
		expectParts(t, got, append(start, "original instructions", "Title: Crash", "do not undo", "I fixed Add")...)
		expectNone(t, got, "has failed", "\n\n\n")
	}
}
