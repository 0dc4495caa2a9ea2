// Package ci turns failing workflow runs of the default branch into triggers.
// Only writers can put code there, which is its trust check. It must not know
// what becomes of a trigger, nor when to poll.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinel/internal/text"
	"sentinel/sources"
	"sentinel/sources/github"
	"sentinel/sources/memo"
)

// Name is the Source of its keys.
const Name = "ci"

// Options configure a Source.
type Options struct {
	// Workflows are names or file names. Empty means all.
	Workflows []string
	// CacheFile keeps idle polls free across restarts. It may be lost, or "".
	CacheFile string
	// Known gives the EventID last recorded for a key, or 0.
	Known func(sources.Key) int64
}

// Source watches one repository's workflows. It takes one Poll at a time.
type Source struct {
	client *github.Client
	Options

	file *memo.File[cache]
	cache
}

type cache struct {
	// Runs of any other event may be a stranger's, and so may their logs.
	Push     github.RunList `json:"push"`
	Schedule github.RunList `json:"schedule"`
	// Handled has each workflow's last failure that was dealt with. The ledger
	// does not know those that yielded.
	Handled map[string]int64 `json:"handled"`
}

// New reads the cache and sends nothing.
func New(client *github.Client, o Options) *Source {
	s := &Source{client: client, Options: o}
	if s.file, s.cache = memo.Open[cache](o.CacheFile); s.Handled == nil {
		s.Handled = map[string]int64{}
	}
	return s
}

// Poll emits each workflow whose latest run has failed, once for that run, and
// the active keys whose workflow passes again.
func (s *Source) Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) error {
	defer func() { s.file.Save(s.cache) }()
	repo, err := s.refresh(ctx)
	if errors.Is(err, github.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	runs := slices.Concat(s.Push.Runs, s.Schedule.Runs)
	slices.SortFunc(runs, func(a, b github.Run) int { return cmp.Compare(b.ID, a.ID) })
	superseded, finished := map[string]bool{}, map[string]bool{}
	for _, run := range runs {
		key := sources.Key{Source: Name, Name: run.File, Label: Name + ": general"}
		switch {
		// While the failed run is repeated, the pass before it is the last finished.
		case run.State == github.Passed && !finished[run.File] && slices.Contains(active, key) && run.ID >= s.Known(key):
			err = errors.Join(err, emit(sources.Batch{Gone: []sources.Gone{{Key: key, Reason: "the workflow passes again"}}}))
		case run.State == github.Failed && !superseded[run.File] && s.watches(run) && run.ID > max(s.Handled[run.File], s.Known(key)):
			err = errors.Join(err, s.emitFailure(ctx, key, run, repo.DefaultBranch, emit))
		}
		superseded[run.File], finished[run.File] = true, finished[run.File] || run.State != github.Pending
	}
	return err
}

func (s *Source) refresh(ctx context.Context) (github.Repository, error) {
	repo, err := s.client.Repository(ctx)
	if err != nil {
		return repo, err
	}
	push, err := s.client.DefaultBranchRuns(ctx, repo, "push", s.Push)
	if err != nil {
		return repo, err
	}
	schedule, err := s.client.DefaultBranchRuns(ctx, repo, "schedule", s.Schedule)
	if err == nil {
		s.Push, s.Schedule = push, schedule
	}
	return repo, err
}

func (s *Source) watches(run github.Run) bool {
	return len(s.Workflows) == 0 || slices.ContainsFunc(s.Workflows, func(w string) bool {
		return strings.EqualFold(w, run.Name) || strings.EqualFold(strings.TrimPrefix(w, ".github/workflows/"), run.File)
	})
}

func (s *Source) emitFailure(ctx context.Context, key sources.Key, run github.Run, branch string, emit func(sources.Batch) error) error {
	on, err := s.client.WorkflowActive(ctx, run.Workflow)
	if err != nil {
		return err
	}
	if on {
		failures, err := s.client.RunFailures(ctx, run.ID)
		if err != nil {
			return err
		}
		t := sources.Trigger{
			Key: key, EventID: run.ID, At: run.At, Actor: run.Actor, URL: run.URL, Revision: run.Commit, Yields: true,
			Title: text.Line(fmt.Sprintf("%s fails on %s", cmp.Or(run.Name, run.File), branch)),
			Body: fmt.Sprintf("The workflow %s failed on %s, at commit %s.\n\n%s",
				run.File, branch, run.Commit, cmp.Or(failures, "GitHub gives no log for the run.")),
		}
		if err := emit(sources.Batch{Triggers: []sources.Trigger{t}}); err != nil {
			return err
		}
	}
	s.Handled[run.File] = run.ID
	return nil
}
