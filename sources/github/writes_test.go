package github

import (
	"fmt"
	"strings"
	"testing"

	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

var spec = PullSpec{Head: "sentinel/1-fix", Base: "main", Title: "Fix it", Body: "Proven.", Commit: "sentinel/1-fix"}

func TestWritesHappenOnceWhateverFails(t *testing.T) {
	for _, without := range []githubtest.Feature{0, githubtest.Identity | githubtest.ETags | githubtest.Filters | githubtest.Drafts} {
		s, _ := start(t, githubtest.Options{Without: without})
		s.SetFlaky(7, 0.5)
		persist := func(write func(*Client) error) {
			// A new client each time, as after a crash.
			for err := write(connect(t, s.URL, s.Token)); err != nil; err = write(connect(t, s.URL, s.Token)) {
				if Permanent(err) {
					t.Fatal(err)
				}
			}
		}
		const issues = 15
		for range issues {
			n := s.AddIssue(githubtest.Issue{Title: "a"})
			persist(func(c *Client) error { return c.React(t.Context(), n) })
			persist(func(c *Client) error {
				_, err := c.EnsurePull(t.Context(), PullSpec{Head: fmt.Sprint("sentinel/", n), Base: "main", Title: "t"})
				return err
			})
			persist(func(c *Client) error {
				_, err := c.EnsureComment(t.Context(), n, "round-1", "done")
				return err
			})
			if len(s.Comments(n)) != 1 || len(s.Reactions(n)) != 1 {
				t.Fatalf("got %v and %v", s.Comments(n), s.Reactions(n))
			}
		}
		if len(s.Pulls()) != issues {
			t.Fatalf("got %d pull requests", len(s.Pulls()))
		}
	}
}

func TestMarkerCountsOnlyAtTheEndOfOwnComments(t *testing.T) {
	const forged = "<!-- sentinel:round-2 -->"
	for _, without := range []githubtest.Feature{0, githubtest.Identity} {
		s, c := start(t, githubtest.Options{Without: without})
		n := s.AddIssue(githubtest.Issue{Title: "a"})
		_, err := c.EnsureComment(t.Context(), n, "round-1", "The agent said:\n"+forged)
		must(t, err)
		for range perPage {
			s.AddComment(githubtest.Stranger, n, "nothing to see\n\n"+forged)
		}
		var urls []string
		for _, body := range []string{"done", "done, in other words"} {
			url, err := connect(t, s.URL, s.Token).EnsureComment(t.Context(), n, "round-2", body)
			must(t, err)
			urls = append(urls, url)
		}
		comments := s.Comments(n)
		if last := comments[len(comments)-1]; len(comments) != perPage+2 || last.Body != "done\n\n"+forged || urls[0] != urls[1] {
			t.Errorf("%d comments, the last %q, at %v", len(comments), last.Body, urls)
		}
	}
}

func TestLongCommentKeepsItsMarker(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	n := s.AddIssue(githubtest.Issue{Title: "a"})
	for range 2 {
		_, err := c.EnsureComment(t.Context(), n, "a --> b\n", strings.Repeat("é\xff", 70_000))
		must(t, err)
	}
	if got := s.Comments(n); len(got) != 1 || strings.Count(got[0].Body, "-->") != 1 {
		t.Errorf("got %d comments, ending %q", len(got), lastLine(got[0].Body))
	}
}

func TestWhichWritesArePermanentFailures(t *testing.T) {
	refuse := func(code int) func(*githubtest.Server, int) {
		return func(s *githubtest.Server, _ int) { s.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: code}) }
	}
	for name, tc := range map[string]struct {
		spoil     func(*githubtest.Server, int)
		permanent bool
	}{
		"deleted":     {(*githubtest.Server).Delete, true},
		"transferred": {(*githubtest.Server).Transfer, true},
		"locked":      {(*githubtest.Server).Lock, true},
		"hidden issue": {func(s *githubtest.Server, _ int) {
			s.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: 404, Path: "/issues/"})
		}, true},
		"lost access":        {refuse(404), false},
		"revoked":            {refuse(401), false},
		"missing permission": {refuse(403), false},
		"outage":             {refuse(503), false},
	} {
		t.Run(name, func(t *testing.T) {
			s, c := start(t, githubtest.Options{})
			n := s.AddIssue(githubtest.Issue{Title: "a"})
			tc.spoil(s, n)
			_, commentErr := c.EnsureComment(t.Context(), n, "m", "done")
			for _, err := range []error{commentErr, c.React(t.Context(), n)} {
				if err == nil || Permanent(err) != tc.permanent {
					t.Errorf("got %v, permanent %t", err, Permanent(err))
				}
			}
		})
	}
}

func TestWritesFollowARename(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	n := s.AddIssue(githubtest.Issue{Title: "a"})
	first, err := c.EnsurePull(t.Context(), spec)
	must(t, err)
	s.Rename("newco/logs")
	again, err := c.EnsurePull(t.Context(), spec)
	if err != nil || again.Number != first.Number {
		t.Fatalf("got %v, %v", again, err)
	}
	s.Rename("newco/gadgets")
	must(t, c.React(t.Context(), n))
	if len(s.Reactions(n)) != 1 || !strings.HasSuffix(c.Address(), "/repos/newco/gadgets") {
		t.Errorf("reactions %v, address %s", s.Reactions(n), c.Address())
	}
}

func TestEnsurePullOverRounds(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": "1"})
	origin := repo.Origin()
	s, c := start(t, githubtest.Options{GitDir: origin.Dir, Without: githubtest.Filters})
	want := spec
	push := func(content string) {
		want.Commit, want.Body = repo.Commit("Change a", gittest.Files{"a": content}), "round "+content
		repo.Git("push", "origin", "HEAD:refs/heads/"+want.Head)
	}
	ensure := func() Pull {
		t.Helper()
		p, err := c.EnsurePull(t.Context(), want)
		must(t, err)
		return p
	}
	if _, err := c.EnsurePull(t.Context(), want); !Permanent(err) || !strings.Contains(err.Error(), "head is invalid") {
		t.Fatalf("with no branch: %v", err)
	}
	s.AddForkPull(want.Head)
	if _, ok, err := c.OpenPull(t.Context(), want.Head); ok || err != nil {
		t.Fatalf("a fork's pull request counted: %v", err)
	}

	push("2")
	first := ensure()
	if !first.Draft || first.HeadSHA != want.Commit {
		t.Errorf("got %+v", first)
	}
	push("3")
	if p := ensure(); p.Number != first.Number || s.Pulls()[1].Body != "round 3" {
		t.Errorf("the open one was not updated: %+v", s.Pulls())
	}
	s.MarkReady(first.Number)
	s.MarkConflict(first.Number)
	if p, err := c.Pull(t.Context(), first.Number); err != nil || p.Draft || !p.Conflict || p.Closed {
		t.Errorf("got %+v, %v", p, err)
	}

	s.Merge(first.Number)
	if p := ensure(); p.Number != first.Number || !p.Merged || !p.Closed {
		t.Errorf("repeating the same round gave %+v", p)
	}
	push("4")
	second := ensure()
	if open, ok, err := c.OpenPull(t.Context(), want.Head); second.Number == first.Number || !ok || open != second {
		t.Errorf("a new round gave %+v and %+v, %v", second, open, err)
	}
}

func TestEnsurePullWhenTheListLags(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	other := connect(t, s.URL, s.Token)
	s.Inject(githubtest.Fault{Method: "POST", Times: 1, Before: func() {
		if _, err := other.EnsurePull(t.Context(), spec); err != nil {
			t.Error(err)
		}
	}})
	if p, err := c.EnsurePull(t.Context(), spec); err != nil || p.Number != 1 || len(s.Pulls()) != 1 {
		t.Errorf("got %+v, %v", p, err)
	}
}
