package github

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/text"
)

// CIState sums up the checks on a commit.
type CIState string

const (
	// None means that nothing has run: there is no CI, it has not started, a
	// conflict holds it back, or every check was skipped.
	None CIState = "none"
	// Pending lasts until every check has ended, even if one has failed.
	Pending CIState = "pending"
	Passed  CIState = "passed"
	Failed  CIState = "failed"
)

const (
	maxFailuresBytes = 24 << 10
	maxSummaryBytes  = 2 << 10
	// maxDetailed is how many failures get more than their name.
	maxDetailed = 6
)

// CI is the result of the checks on a commit.
type CI struct {
	State CIState
	// Failed names the failed checks, and Failures gives their summaries and
	// the ends of their logs. Both are set only when State is Failed.
	Failed   []string
	Failures string
}

// check is a check run, a workflow run or a commit status.
type check struct {
	name, summary string
	state         CIState
	// suite ties a check run to its workflow run.
	suite int64
	// log fetches the end of its log, if it can have one.
	log func(context.Context) string
}

// CI reads the check runs and statuses on a commit.
func (c *Client) CI(ctx context.Context, sha string) (CI, error) {
	var runs, statuses []check
	var g errgroup.Group
	g.Go(func() (err error) {
		if runs, err = c.checkRuns(ctx, sha); unavailable(err) {
			// Fine-grained tokens may not call the Checks API.
			runs, err = c.workflowRuns(ctx, sha)
		}
		return err
	})
	g.Go(func() (err error) {
		statuses, err = c.statuses(ctx, sha)
		return err
	})
	// Half of the checks cannot show that all have passed.
	if err := g.Wait(); err != nil {
		return CI{}, failed("read the checks of commit "+text.Cut(sha, 12), err)
	}
	checks := append(runs, statuses...)
	for _, state := range []CIState{Pending, Failed, Passed} {
		some := slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.state != state })
		switch {
		case len(some) > 0 && state == Failed:
			return describeFailures(ctx, some), ctx.Err()
		case len(some) > 0:
			return CI{State: state}, nil
		}
	}
	return CI{State: None}, nil
}

func describeFailures(ctx context.Context, checks []check) CI {
	ci := CI{State: Failed}
	share := maxFailuresBytes / (min(len(checks), maxDetailed) + 1)
	var parts []string
	for i, c := range checks {
		ci.Failed = append(ci.Failed, text.Line(c.name))
		part := "Failed: " + text.Line(c.name)
		if i < maxDetailed {
			part = strings.TrimSpace(part + "\n" + text.Cut(strings.TrimSpace(c.summary), maxSummaryBytes))
		}
		if i < maxDetailed && c.log != nil {
			if log := c.log(ctx); log != "" {
				part += "\nEnd of the log:\n" + text.Tail(log, max(share-len(part), 0))
			}
		}
		parts = append(parts, part)
	}
	ci.Failures = text.Cut(text.Terminal(strings.Join(parts, "\n\n")), maxFailuresBytes)
	return ci
}

// runState reads the status and conclusion of a check run, workflow run or job.
// A conclusion that GitHub adds later is not taken for a pass.
func runState(status, conclusion string) CIState {
	switch {
	case status != "completed", conclusion == "action_required":
		return Pending
	case conclusion == "success", conclusion == "neutral":
		return Passed
	case conclusion == "skipped":
		return None
	}
	return Failed
}
