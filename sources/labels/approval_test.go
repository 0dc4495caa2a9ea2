package labels

import (
	"slices"
	"strings"
	"testing"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/github/githubtest"
)

// outcome polls, and expects one trigger that is refused for the given reason,
// or runs if that is "".
func (w *world) outcome(refusal string) sources.Trigger {
	w.t.Helper()
	got := w.poll().Triggers
	if len(got) != 1 || got[0].Waiting != "" || (got[0].Refusal == "") != (refusal == "") || !strings.Contains(got[0].Refusal, refusal) {
		w.t.Fatalf("got %+v, want refusal %q", got, refusal)
	}
	if refusal != "" && got[0].Body != "" {
		w.t.Errorf("a refused trigger holds %q", got[0].Body)
	}
	return got[0]
}

func TestWhoMayTrigger(t *testing.T) {
	for _, tc := range []struct {
		actor, role string
		trust       config.Trust
		refusal     string
	}{
		{actor: "a", role: "write"},
		{actor: "a", role: "maintain"},
		{actor: "a", role: "triage", refusal: "applied by a"},
		{actor: "a", role: "triage", trust: config.Trust{Triage: true}},
		{actor: "a", role: "read", trust: config.Trust{Triage: true}, refusal: "no write access"},
		{actor: "Pat", trust: config.Trust{Users: []string{"pat"}}},
		{actor: "pat[bot]", trust: config.Trust{Users: []string{"pat"}}, refusal: "pat[bot]"},
		{actor: "pat[bot]", trust: config.Trust{Users: []string{"pat[bot]"}}},
		{actor: "", trust: config.Trust{Users: []string{""}}, refusal: "deleted account"},
	} {
		w := newWorld(t, githubtest.Options{})
		w.trust = tc.trust
		w.restart()
		w.SetRole(tc.actor, tc.role)
		w.LabelAs(tc.actor, w.add(), fix)
		w.outcome(tc.refusal)
		w.wantFree()
	}
}

func TestAccessCountsFromTheNextPoll(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add()
	for role, refusal := range map[string]string{"read": "no write access", "write": "", "triage": "no write access"} {
		w.SetRole("pat", role)
		w.LabelAs("pat", n, fix)
		w.outcome(refusal)
	}
}

func TestWaitsWhileACheckCannotBeMade(t *testing.T) {
	for _, fault := range []githubtest.Fault{
		{Path: "/permission"}, {Path: "/permission", Status: 403}, {Path: "/graphql"}, {Path: "/comments"},
	} {
		w := newWorld(t, githubtest.Options{})
		n := w.add(fix)
		w.AddComment(maintainer, n, "hint")
		fault.Kind = githubtest.Refuse
		lift := w.Inject(fault)
		for range 2 {
			if got := w.poll().Triggers; len(got) != 1 || got[0].Waiting == "" || got[0].Refusal+got[0].Body != "" {
				t.Fatalf("%s: got %+v", fault.Path, got)
			}
		}
		lift()
		w.restart()
		w.want(n)
	}
}

func TestAnIssuesLabelsWaitTogether(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add(fix)
	w.LabelAs(githubtest.Operator, n, replicate)
	w.Inject(githubtest.Fault{Kind: githubtest.Refuse, Path: githubtest.Operator})
	if got := w.poll().Triggers; len(got) != 2 || got[0].Waiting == "" || got[1].Waiting == "" {
		t.Errorf("got %+v", got)
	}
}

func TestEditsAfterTheLabel(t *testing.T) {
	for name, tc := range map[string]struct {
		script func(w *world, n int)
		// refusal is with an edit history, and blind without one.
		refusal, blind string
	}{
		"none": {script: func(w *world, n int) { w.Label(n, fix) }},
		"before": {script: func(w *world, n int) {
			w.EditBody(stranger, n, "new")
			w.EditTitle(stranger, n, "new")
			w.Label(n, fix)
		}},
		"body": {func(w *world, n int) {
			w.Label(n, fix)
			w.EditBody(stranger, n, "evil")
		}, "body was edited", "without GraphQL"},
		"title": {func(w *world, n int) {
			w.Label(n, fix)
			w.EditTitle(stranger, n, "evil")
		}, "title was edited", "title was edited"},
		"by a writer": {func(w *world, n int) {
			w.Label(n, fix)
			w.EditBody(maintainer, n, "new")
		}, "", "without GraphQL"},
		"under a writer's edit and a comment": {func(w *world, n int) {
			w.Label(n, fix)
			w.EditBody(stranger, n, "evil")
			w.EditBody(maintainer, n, "evil, with a typo fixed")
			w.AddComment(maintainer, n, "thanks")
		}, "body was edited", "without GraphQL"},
		"by an app named like a writer": {func(w *world, n int) {
			w.Label(n, fix)
			w.EditBody(maintainer+"[bot]", n, "evil")
		}, "[bot]", "without GraphQL"},
		"a writer's own issue": {script: func(w *world, n int) {
			w.SetRole(stranger, "write")
			w.Label(n, fix)
			w.EditBody(stranger, n, "new")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryServer(t, func(t *testing.T, w *world) {
				n := w.add()
				tc.script(w, n)
				if strings.HasSuffix(t.Name(), "/bare") {
					w.outcome(tc.blind)
				} else {
					w.outcome(tc.refusal)
				}
				w.EditBody(stranger, n, "read again")
				w.Label(n, fix)
				if got := w.outcome(""); got.Body != "read again" {
					t.Errorf("pinned %q", got.Body)
				}
			})
		})
	}
}

func TestEditInTheSecondOfTheLabel(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.StopClock()
	n := w.add(fix)
	w.EditBody(maintainer, n, "the original text is no edit")
	w.outcome("")
	n = w.add(fix)
	w.EditBody(stranger, n, "evil")
	w.outcome("body was edited")
}

func TestEditDuringThePoll(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add(fix)
	w.Inject(githubtest.Fault{Path: "/graphql", Times: 1, Before: func() { w.EditBody(stranger, n, "evil") }})
	w.outcome("body was edited")
}

func TestRenamedLabelHasNoApproval(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add("bug")
	for range 600 { // which takes the issue's time well away from now
		w.EditBody(stranger, n, "text")
	}
	w.RenameLabel("bug", fix)
	w.outcome("no record")
	w.wantFree()
	w.Label(n, fix)
	w.outcome("")
}

func TestWhichCommentsCount(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add()
	w.AddComment(stranger, n, "author, before")
	edited := w.AddComment(stranger, n, "harmless")
	w.AddComment("passer-by", n, "someone else")
	w.AddComment("", n, "a deleted account")
	w.AddComment(githubtest.Operator, n, "an earlier report\n\n<!-- sentinel:1 -->")
	w.Label(n, fix)
	w.EditComment(n, edited, "author, edited after")
	w.AddComment(stranger, n, "author, after")
	w.AddComment(maintainer, n, "writer, after")

	want := []sources.Comment{{Author: stranger, Body: "author, before"}, {Author: maintainer, Body: "writer, after"}}
	if got := w.outcome("").Comments; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}

	got, labels, err := w.source.Lookup(t.Context(), n)
	if err != nil || got.Body != "body" || len(got.Comments) != 4 || !slices.Equal(labels, []string{fix}) {
		t.Errorf("Lookup gave %+v, %v, %v", got, labels, err)
	}
}

func TestDeletedAccountsAreNotOnePerson(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.AddIssue(githubtest.Issue{Author: "ghost"})
	w.AddComment("ghost", n, "from anyone at all")
	w.Label(n, fix)
	if got := w.outcome("").Comments; got != nil {
		t.Errorf("got %v", got)
	}
}

func TestNewestCommentsWinPastTheLimit(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add(fix)
	for _, c := range "abcd" {
		w.AddComment(maintainer, n, strings.Repeat(string(c), 64<<10/2))
	}
	if got := w.outcome("").Comments; len(got) != 2 || got[0].Body[0] != 'c' {
		t.Errorf("got %d comments", len(got))
	}
}

func TestLookupRefusesWhatIsNoOpenIssue(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	closed := w.add()
	w.CloseIssue(closed)
	for n, want := range map[int]string{closed: "reopen", w.AddForkPull("x"): "pull request", 99: "does not exist"} {
		if _, _, err := w.source.Lookup(t.Context(), n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("issue %d: got %v", n, err)
		}
	}
}
