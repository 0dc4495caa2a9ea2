package orchestrator

import (
	"context"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/sources/github"
)

// What follows is for looking a project over without an engine.

// Served returns the repositories to poll, or why there is no GitHub to poll.
// The checkout's own has no Address.
func (p *Project) Served() ([]config.Repo, error) { return p.served, p.noGitHub }

// Client returns the client for a served repository.
func (p *Project) Client(address string) (*github.Client, error) {
	if address == "" {
		return p.account.Home()
	}
	return p.account.Client(address)
}

// Mask hides the project's secrets in a text.
func (p *Project) Mask(s string) string { return p.redactor.String(s) }

// Sample returns where a run in a served repository would begin, and under
// which settings. For the zero repository, that is the checkout's HEAD.
func (p *Project) Sample(ctx context.Context, address string, found github.Repository) (dispatch.Job, error) {
	var m *mirror.Mirror
	var tip string
	var err error
	s := p.own
	if found == (github.Repository{}) {
		if m, err = p.openMirror(core.Local, "", nil); err == nil {
			tip, err = m.Import(ctx, p.Config.Root)
		}
	} else if m, s, err = p.fetch(ctx, address, found); err == nil {
		_, tip = m.Default()
	}
	if err != nil {
		return dispatch.Job{}, err
	}
	return dispatch.Job{Mirror: m.Dir(), Base: tip, Parent: tip, Config: s.config, Policy: s.policy}, nil
}

// fetch brings a served repository's mirror up to date, and returns its settings.
func (p *Project) fetch(ctx context.Context, address string, found github.Repository) (*mirror.Mirror, *settings, error) {
	client, err := p.Client(address)
	if err != nil {
		return nil, nil, err
	}
	origin, _ := p.gitAddresses(address, found.CloneURL)
	m, err := p.openMirror(coreRepository(client, found).ID, origin, client)
	if err != nil {
		return nil, nil, err
	}
	if address == "" {
		return m, p.own, m.Refresh(ctx)
	}
	s, err := readRemoteSettings(ctx, m, p.Config)
	return m, s, err
}
