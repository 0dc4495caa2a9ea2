package github

import (
	"testing"

	"sentinel/sources/github/githubtest"
)

func TestClientAndStandInFollowGitHubsDescription(t *testing.T) {
	for file, o := range map[string]githubtest.Options{"api.github.com.json": {}, "ghes-3.19.json": {Enterprise: true}} {
		t.Run(file, func(t *testing.T) {
			s, _ := start(t, o)
			api := inspect(t, description(t, file), s)
			c := connect(t, api, s.Token)
			_, err := c.Login(t.Context())
			must(t, err)
			useIssues(t, s, c)
			usePulls(t, s, c)
			useActions(t, s, c)
			_, err = appClient(t, api, githubtest.AppID, s.InstallApp()).EnsureComment(t.Context(), 1, "marker", "report")
			must(t, err)
		})
	}
}

// ok returns a check of a call's error that takes both of its results.
func ok(t *testing.T) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		must(t, err)
	}
}

func useIssues(t *testing.T, s *githubtest.Server, c *Client) {
	ctx, ok := t.Context(), ok(t)
	n := s.AddIssue(githubtest.Issue{Title: "title", Labels: []string{"a: fix", "other"}})
	s.Unlabel(n, "other")
	s.EditTitle(githubtest.Stranger, n, "new title")
	s.AddComment("", n, "from a deleted account")
	for range perPage {
		s.AddIssue(githubtest.Issue{Title: "title", Body: "body", Labels: []string{"a: fix"}})
	}
	s.SetRole("helper", "triage")
	ok(c.Labelled(ctx, "a: fix", nil))
	ok(c.Issue(ctx, n))
	ok(c.Events(ctx, n))
	ok(c.Roles().Of(ctx, "helper"))
	ok(c.Roles().Of(ctx, "app[bot]"))
	ok(c.EnsureComment(ctx, n, "marker", "report"))
	ok(c.Labels(ctx))
	for range 2 {
		must(t, c.React(ctx, n))
		must(t, c.CreateLabel(ctx, "new", "why"))
	}
	_, _, err := c.Feed(ctx, "", func([]FeedEvent) bool { return true })
	must(t, err)
	_, _, err = c.CommentsAfter(ctx, &CommentCursor{}, func(Comment) bool { return true })
	must(t, err)
	s.Delete(n + 1)
	_, err = c.Issue(ctx, n+1)
	wantError(t, err, "deleted")
}

func usePulls(t *testing.T, s *githubtest.Server, c *Client) {
	ctx, ok := t.Context(), ok(t)
	pull, err := c.EnsurePull(ctx, PullSpec{Head: "topic", Base: "main", Title: "title", Body: "body"})
	must(t, err)
	ok(c.EnsurePull(ctx, PullSpec{Head: "topic", Base: "main", Title: "title", Body: "new body"}))
	_, err = c.EnsurePull(ctx, PullSpec{Head: "main", Base: "main", Title: "title"})
	wantError(t, err, "No commits")
	s.AddReview(pull.Number, githubtest.Review{Body: "no", Inline: []githubtest.Inline{{Path: "a.go", Line: 1, Body: "here"}}})
	ok(c.Reviews(ctx, pull.Number, 0))
	ok(c.Issue(ctx, pull.Number))
	s.Merge(pull.Number)
	ok(c.Pull(ctx, pull.Number))
}

func useActions(t *testing.T, s *githubtest.Server, c *Client) {
	ctx, ok := t.Context(), ok(t)
	s.SetChecks("abc", githubtest.Check{Name: "test", Result: "failure", Log: "boom"}, githubtest.Check{Name: "deploy", Result: "success", Status: true})
	s.SetChecks("def", githubtest.Check{Name: "test", Result: "pending"})
	ok(c.CI(ctx, "abc"))
	ok(c.CI(ctx, "def"))
	ok(c.workflowRuns(ctx, "abc"))
	run := s.AddRun(githubtest.Run{Result: "failure", Log: "boom"})
	repo, err := c.Repository(ctx)
	must(t, err)
	list, err := c.DefaultBranchRuns(ctx, repo, "push", RunList{})
	must(t, err)
	ok(c.WorkflowActive(ctx, list.Runs[0].Workflow))
	ok(c.RunFailures(ctx, run))
}
