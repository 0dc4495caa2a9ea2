package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"sentinel/dispatch/mirror"
	"sentinel/dispatch/runner"
	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/internal/text"
	"sentinel/orchestrator/statedir"
	"sentinel/sources"
	"sentinel/sources/github"
)

// Project is a checkout's settings and credentials, read once, so that
// checking out another branch changes nothing.
type Project struct {
	Config config.Config
	Dir    statedir.Dir
	Speed  int

	own         *settings
	fingerprint string
	// origin and tracker are the checkout's addresses for code and for claims.
	origin, tracker string
	// account is nil for the reason in noGitHub. A task needs neither.
	account  *github.Account
	noGitHub error
	// served are the repositories to poll. The checkout's own has no Address.
	served   []config.Repo
	secrets  []string
	redactor *redact.Redactor
}

// Read gathers what an engine needs. It uses no network.
func Read(ctx context.Context, cfg config.Config, dir statedir.Dir, speed int) (_ *Project, err error) {
	p := &Project{Config: cfg, Dir: dir, Speed: speed, fingerprint: fingerprint(cfg.Root)}
	if p.own, err = readSettings(cfg); err != nil {
		return nil, err
	}
	s := cfg.Sentinel
	if err := p.own.playbooks.Check(s.Scheduled); err != nil {
		return nil, err
	}
	p.secrets = slices.Concat([]string{os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"), s.Webhook.Secret}, s.Notifications.URLs)
	p.secrets = append(p.secrets, runner.ModelSecrets(os.Environ())...)
	p.noGitHub = p.findRepos(ctx)
	p.secrets = slices.Concat(p.secrets, tokensIn(p.origin), tokensIn(p.tracker))
	p.redactor = redact.New(p.secrets...)
	return p, nil
}

func (p *Project) findRepos(ctx context.Context) error {
	cfg := p.Config
	var noHome, err error
	p.origin, noHome = mirror.OriginURL(ctx, cfg.Root, "origin")
	if p.tracker = p.origin; cfg.Claims.Remote != "origin" {
		if p.tracker, err = mirror.OriginURL(ctx, cfg.Root, cfg.Claims.Remote); err != nil {
			return fmt.Errorf("tracker_remote: %w", err)
		}
	}
	settings := github.Settings{Origin: p.origin, App: cfg.Sentinel.App, Speed: p.Speed}
	for _, r := range cfg.Sentinel.Repos {
		settings.Addresses = append(settings.Addresses, r.Address)
	}
	if p.account, err = github.Connect(ctx, settings); err != nil {
		return errors.Join(noHome, err)
	}
	p.secrets = append(p.secrets, p.account.Secrets()...)
	home, err := p.account.Home()
	if noHome = errors.Join(noHome, err); noHome == nil {
		p.served = []config.Repo{{}}
	} else if len(cfg.Sentinel.Repos) == 0 {
		return noHome
	}
	for _, r := range cfg.Sentinel.Repos {
		if client, err := p.account.Client(r.Address); err == nil && noHome == nil && strings.EqualFold(client.Name(), home.Name()) {
			p.served[0].MaxConcurrent = r.MaxConcurrent
		} else {
			p.served = append(p.served, r)
		}
	}
	return nil
}

// Warnings says what in the settings is probably not what was meant.
func (p *Project) Warnings() []string {
	warnings, s := slices.Clone(p.Config.Warnings), p.Config.Sentinel
	fit := max(int(math.Floor(s.Budget.DailyUSD/s.Budget.AttemptUSD)), 1)
	if s.Agent.Harness != config.Command && fit < s.MaxConcurrent {
		warnings = append(warnings, fmt.Sprintf(
			"the budget limits concurrency to %d of %d agents: each reserves sentinel.budget.attempt_usd ($%.2f) of daily_usd ($%.2f)",
			fit, s.MaxConcurrent, s.Budget.AttemptUSD, s.Budget.DailyUSD))
	}
	if len(p.Config.Commands.Test) == 0 {
		warnings = append(warnings, "agent_overrides.agent_test_commands is empty, so results will be unverified")
	}
	return warnings
}

// describe makes an error fit for the ledger and the terminal.
func (p *Project) describe(err error) string {
	return text.Cut(text.Line(p.redactor.String(err.Error())), 1000)
}

// masked returns a trigger that may be stored.
func (p *Project) masked(t sources.Trigger) sources.Trigger {
	t.Title, t.Body = p.redactor.String(t.Title), p.redactor.String(t.Body)
	t.Comments = slices.Clone(t.Comments)
	for i, c := range t.Comments {
		t.Comments[i].Body = p.redactor.String(c.Body)
	}
	return t
}
