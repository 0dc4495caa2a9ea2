package orchestrator

import (
	"context"
	"errors"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/sources"
	"sentinel/sources/approval"
)

// pollTrust is how long a poll vouches that an issue still wants its work. After
// a restart, an outage or a sleep, the issue itself is asked.
const pollTrust = 15 * time.Second

// stillWanted cancels a signal whose issue has been closed or unlabelled. It
// takes the word of a poll that began less than trust ago.
func (at *site) stillWanted(ctx context.Context, sig *core.Signal, trust time.Duration) error {
	r := at.repo
	if polled := r.polled.Load(); sig.Issue == 0 || !sig.NeedsLabel() || polled != nil && journal.Now().Sub(*polled).Abs() < trust {
		return nil
	}
	lapsed, err := approval.NewChecker(at.client, r.Config.Sentinel.Trust).Withdrawn(ctx, sig.Key)
	if err != nil || lapsed == "" {
		return err
	}
	gone := sources.Batch{Gone: []sources.Gone{{Key: sig.Key, Reason: lapsed}}}
	if err := r.submit(ctx, core.Polled{Repo: at.Repository, Batch: gone}); err != nil {
		return err
	}
	return final{errors.New(lapsed)}
}
