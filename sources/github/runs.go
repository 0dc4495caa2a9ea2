package github

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// Run is a workflow run. Its State is None when it says nothing about the
// commit, as when it was cancelled.
type Run struct {
	ID       int64 `json:"id"`
	Workflow int64 `json:"workflow"`
	// File is the workflow's file name. Name may differ from run to run.
	File   string    `json:"file"`
	Name   string    `json:"name"`
	State  CIState   `json:"state"`
	Commit string    `json:"commit"`
	Actor  string    `json:"actor"`
	URL    string    `json:"url"`
	At     time.Time `json:"at"`
}

// RunList is what one read of a branch's runs leaves for the next. It survives
// a JSON round trip.
type RunList struct {
	URL  string `json:"url"`
	ETag string `json:"etag,omitempty"`
	// Runs has each workflow's latest finished run and its latest unfinished one.
	Runs []Run `json:"runs"`
}

// DefaultBranchRuns reads the runs that one kind of event started on the
// repository's own default branch. It costs no quota if they are as in earlier.
func (c *Client) DefaultBranchRuns(ctx context.Context, repo Repository, event string, earlier RunList) (RunList, error) {
	list := RunList{URL: c.path("/actions/runs?%s", listQuery("branch", repo.DefaultBranch, "event", event, "exclude_pull_requests", "true"))}
	if earlier.URL != list.URL {
		earlier = RunList{}
	}
	err := c.optional(ctx, "read the workflow runs", func() error {
		page, resp, err := revalidate[runPage](ctx, c, list.URL, earlier.ETag)
		if err != nil || resp == nil {
			list = earlier
			return err
		}
		list.ETag = resp.Header.Get("ETag")
		for _, r := range page.Runs {
			// The filter also matches a fork's branch of the same name.
			own := r.HeadRepository == nil || r.HeadRepository.ID == repo.ID
			if run := r.run(); own && r.Event == event && r.HeadBranch == repo.DefaultBranch && run.State != None {
				list.Runs = append(list.Runs, run)
			}
		}
		// What a busy workflow has pushed off the page is still the others' latest.
		for _, old := range earlier.Runs {
			if len(page.Runs) >= perPage && old.ID < page.Runs[len(page.Runs)-1].ID && old.State != Pending {
				list.Runs = append(list.Runs, old)
			}
		}
		list.Runs = latest(list.Runs, func(r Run) string { return fmt.Sprint(r.File, r.State == Pending) }, func(r Run) int64 { return r.ID })
		return nil
	})
	return list, err
}

// runPage is the little that is decoded of a reply of a megabyte or so.
type runPage struct {
	Runs []listedRun `json:"workflow_runs"`
}

type listedRun struct {
	ID                                    int64
	Name, Path, Event, Status, Conclusion string
	Actor                                 struct{ Login string }
	WorkflowID                            int64               `json:"workflow_id"`
	HeadBranch                            string              `json:"head_branch"`
	HeadSHA                               string              `json:"head_sha"`
	HeadRepository                        *struct{ ID int64 } `json:"head_repository"`
	HTMLURL                               string              `json:"html_url"`
	CreatedAt                             time.Time           `json:"created_at"`
}

func (r listedRun) run() Run {
	run := Run{
		ID: r.ID, Workflow: r.WorkflowID, File: path.Base(cmp.Or(r.Path, r.Name)), Name: r.Name,
		State: runState(r.Status, r.Conclusion), Commit: r.HeadSHA, Actor: r.Actor.Login, URL: r.HTMLURL, At: r.CreatedAt,
	}
	if run.State == Failed && !isFailure(r.Conclusion) {
		run.State = None
	}
	return run
}

// isFailure leaves out the ends for which the code is not to blame.
func isFailure(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }

// WorkflowActive is false for a workflow that was deleted or turned off, whose
// runs stay listed.
func (c *Client) WorkflowActive(ctx context.Context, workflow int64) (bool, error) {
	owner, repo := c.names()
	w, _, err := c.api.Actions.GetWorkflowByID(ctx, owner, repo, workflow)
	if err != nil && !unavailable(err) {
		return false, failed("read a workflow's state", err)
	}
	return cmp.Or(w.GetState(), "active") == "active", nil
}

// RunFailures names a run's failed jobs and steps, with the ends of their logs.
func (c *Client) RunFailures(ctx context.Context, run int64) (string, error) {
	jobs, err := c.jobs(ctx, run)
	if err != nil && !unavailable(err) {
		return "", failed(fmt.Sprintf("read the jobs of run %d", run), err)
	}
	var checks []check
	for _, job := range jobs {
		if !isFailure(job.GetConclusion()) {
			continue
		}
		ch := check{name: job.GetName(), log: func(ctx context.Context) string { return c.jobLog(ctx, job.GetID()) }}
		if i := slices.IndexFunc(job.Steps, func(s *gh.TaskStep) bool { return isFailure(s.GetConclusion()) }); i >= 0 {
			ch.summary = "Step: " + job.Steps[i].GetName()
		}
		checks = append(checks, ch)
	}
	return describeFailures(ctx, checks).Failures, ctx.Err()
}
