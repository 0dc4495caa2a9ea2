package orchestrator

import (
	"context"
	"errors"
	"os"
	"time"

	"sentinel/internal/config"
	"sentinel/internal/folder"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
	"sentinel/sources"
	"sentinel/sources/all"
)

// rehearsal steps a copy of the state, and keeps the events.
type rehearsal struct {
	*Project
	state  *core.State
	rules  core.Rules
	now    time.Time
	events []core.Event
}

// Preview polls once, and steps a copy of the whole state with what it finds.
// It returns the events that a real poll would lead to. It stores, launches
// and posts nothing.
func (p *Project) Preview(ctx context.Context, state *core.State) (_ []core.Event, err error) {
	if p.noGitHub != nil {
		return nil, p.noGitHub
	}
	r := &rehearsal{Project: p, state: state, rules: p.rules(), now: time.Now().UTC()}
	for _, served := range p.served {
		err = errors.Join(err, r.poll(ctx, served))
	}
	r.events = append(r.events, core.Advance(state, r.rules, r.now)...)
	// Claims are not tried, since taking one is a write.
	for _, effect := range core.Owed(state, r.rules, r.now) {
		if take, ok := effect.(core.Take); ok {
			err = errors.Join(err, r.step(take.Granted()))
		}
	}
	return append(r.events, core.Advance(state, r.rules, r.now)...), err
}

func (r *rehearsal) step(in core.Input) error {
	events, err := core.Step(r.state, r.rules, in, r.now)
	r.events = append(r.events, events...)
	return err
}

func (r *rehearsal) poll(ctx context.Context, served config.Repo) error {
	client, err := r.Client(served.Address)
	if err != nil {
		return err
	}
	found, err := client.Repository(ctx)
	if err != nil {
		return err
	}
	repo := coreRepository(client, found)
	if err := r.step(core.Connected{Address: served.Address, Repo: repo}); err != nil {
		return err
	}
	set := all.Open(all.Setup{Client: client, Config: r.Config.Sentinel, Known: func(key sources.Key) int64 {
		return r.state.Signals[core.SignalID(repo.ID, key)].Known(key)
	}})
	var batches []sources.Batch
	if err := set.Poll(ctx, core.Labelled(r.state, repo.ID), func(b sources.Batch) error { batches = append(batches, b); return nil }); err != nil {
		return err
	}
	for _, batch := range batches {
		for i, t := range batch.Triggers {
			batch.Triggers[i] = r.masked(t)
		}
		if err := r.step(core.Polled{Repo: repo, Batch: batch}); err != nil {
			return err
		}
	}
	settings := r.own
	if served.Address != "" && r.state.HasWork(repo.ID) {
		// Another repository's playbooks take a fetch, which goes to a passing folder.
		dir, err := os.MkdirTemp("", "sentinel-dry-run-")
		if err != nil {
			return err
		}
		defer func() { _ = folder.Remove(dir) }()
		elsewhere := *r.Project
		elsewhere.Dir = statedir.Dir(dir)
		if _, settings, err = elsewhere.fetch(ctx, served.Address, found); err != nil {
			return err
		}
	}
	r.rules.Repos[repo.ID] = core.RepoRules{Slots: served.MaxConcurrent, Playbook: settings.playbook}
	return nil
}
