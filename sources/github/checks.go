package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

func (c *Client) checkRuns(ctx context.Context, sha string) ([]check, error) {
	runs, err := walk(ctx, c, c.path("/commits/%s/check-runs?%s", url.PathEscape(sha), listQuery()), nil,
		func(p gh.ListCheckRunsResults) []*gh.CheckRun { return p.CheckRuns })
	var checks []check
	for _, r := range latest(runs, func(r *gh.CheckRun) string { return fmt.Sprint(r.GetCheckSuite().GetID(), " ", r.GetName()) }, (*gh.CheckRun).GetID) {
		out := r.GetOutput()
		ch := check{
			name: r.GetName(), state: runState(r.GetStatus(), r.GetConclusion()), suite: r.GetCheckSuite().GetID(),
			summary: strings.Join([]string{"Conclusion: " + r.GetConclusion(), out.GetTitle(), out.GetSummary(), out.GetText()}, "\n"),
		}
		// An Actions job has the id of its check run.
		if app := r.GetApp().GetSlug(); app == "" || app == "github-actions" {
			ch.log = func(ctx context.Context) string { return c.jobLog(ctx, r.GetID()) }
		}
		checks = append(checks, ch)
	}
	if err != nil || !slices.ContainsFunc(checks, func(ch check) bool { return ch.state == Failed && ch.log != nil }) {
		return checks, err
	}
	// Only its workflow run says what started a job.
	started, err := c.runsOf(ctx, sha)
	if err != nil && !unavailable(err) {
		return nil, err
	}
	return slices.DeleteFunc(checks, func(ch check) bool {
		return ch.suite != 0 && slices.ContainsFunc(started, func(r *gh.WorkflowRun) bool { return r.GetCheckSuiteID() == ch.suite && anyoneStarts(r) })
	}), nil
}

// anyoneStarts reports whether a stranger could have started a run on sentinel's
// commit, by a review or by a pull request from a fork that holds the commit. Its
// log may quote them, and it says nothing new about the code.
func anyoneStarts(r *gh.WorkflowRun) bool {
	fork := r.HeadRepository != nil && r.Repository != nil && r.HeadRepository.GetID() != r.Repository.GetID()
	return fork || strings.HasPrefix(r.GetEvent(), "pull_request_review")
}

func (c *Client) runsOf(ctx context.Context, sha string) ([]*gh.WorkflowRun, error) {
	runs, err := walk(ctx, c, c.path("/actions/runs?%s", listQuery("head_sha", sha)), nil,
		func(p gh.WorkflowRuns) []*gh.WorkflowRun { return p.WorkflowRuns })
	if err = c.confirmMissing(ctx, err); errors.Is(err, ErrNotFound) {
		return nil, nil // a server without Actions
	}
	return slices.DeleteFunc(runs, func(r *gh.WorkflowRun) bool { return r.HeadSHA != nil && *r.HeadSHA != sha }), err
}

func (c *Client) workflowRuns(ctx context.Context, sha string) ([]check, error) {
	runs, err := c.runsOf(ctx, sha)
	runs = slices.DeleteFunc(runs, anyoneStarts)
	var checks []check
	for _, r := range latest(runs, func(r *gh.WorkflowRun) string { return fmt.Sprint(r.GetWorkflowID(), r.GetEvent(), r.GetName()) }, (*gh.WorkflowRun).GetID) {
		checks = append(checks, check{
			name: r.GetName(), state: runState(r.GetStatus(), r.GetConclusion()), summary: "Conclusion: " + r.GetConclusion(),
			log: func(ctx context.Context) string { return c.workflowLog(ctx, r.GetID()) },
		})
	}
	return checks, err
}

// statuses ignores the combined state, which is "pending" when there are none.
func (c *Client) statuses(ctx context.Context, sha string) ([]check, error) {
	statuses, err := walk(ctx, c, c.path("/commits/%s/status?%s", url.PathEscape(sha), listQuery()), nil,
		func(p gh.CombinedStatus) []*gh.RepoStatus { return p.Statuses })
	if err = c.confirmMissing(ctx, err); errors.Is(err, ErrNotFound) {
		return nil, nil // a server without statuses
	}
	var checks []check
	for _, s := range latest(statuses, (*gh.RepoStatus).GetContext, (*gh.RepoStatus).GetID) {
		state := Failed
		switch s.GetState() {
		case "success":
			state = Passed
		case "pending":
			state = Pending
		}
		checks = append(checks, check{name: s.GetContext(), state: state, summary: s.GetDescription() + "\n" + s.GetTargetURL()})
	}
	return checks, err
}

// latest drops the runs that were repeated later under the same name.
func latest[T any](runs []T, name func(T) string, id func(T) int64) []T {
	slices.SortStableFunc(runs, func(a, b T) int {
		return cmp.Or(strings.Compare(name(a), name(b)), cmp.Compare(id(b), id(a)))
	})
	return slices.CompactFunc(runs, func(a, b T) bool { return name(a) == name(b) })
}
