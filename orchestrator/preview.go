package orchestrator

import (
	"context"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// Preview polls once, and steps a copy of the whole state with what it finds.
// It returns the events that a real poll would lead to. It stores, launches
// and posts nothing.
func (p *Project) Preview(ctx context.Context, state *core.State) ([]core.Event, error) {
	if p.noGitHub != nil {
		return nil, p.noGitHub
	}
	repo, err := p.client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	rules, now := p.rules(), time.Now().UTC()
	var events []core.Event
	step := func(in core.Input) error {
		more, err := core.Step(state, rules, in, now)
		events = append(events, more...)
		return err
	}
	if err := step(core.Connected{Repo: core.Repository{ID: repo.ID, Name: repo.FullName}}); err != nil {
		return nil, err
	}
	if p.Config.Sentinel.Labels.Enabled {
		var found sources.Batch
		source := p.labelSource("", func(key sources.Key) int64 {
			if sig := state.Signals[core.SignalID(repo.ID, key)]; sig != nil {
				return sig.LastTrigger()
			}
			return 0
		})
		err := source.Poll(ctx, core.Labelled(state), func(batch sources.Batch) error {
			for _, t := range batch.Triggers {
				found.Triggers = append(found.Triggers, p.masked(t))
			}
			found.Gone = append(found.Gone, batch.Gone...)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if err := step(core.Polled{Batch: found}); err != nil {
			return nil, err
		}
	}
	events = append(events, core.Advance(state, rules, now)...)
	// Claims are not tried, since taking one is a write.
	for _, effect := range core.Owed(state, rules, now) {
		if take, ok := effect.(core.Take); ok {
			claim := core.Claim{Mine: true, Expires: take.Want.Expires}
			_, _ = core.Step(state, rules, core.Claimed{About: core.About{Signal: take.Signal}, Round: take.Want.Round, Claim: claim}, now)
		}
	}
	return append(events, core.Advance(state, rules, now)...), nil
}
