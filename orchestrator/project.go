package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/playbook"
	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
	"sentinel/sources/github"
)

// Project is a checkout's settings and credentials, read once, so that
// checking out another branch changes nothing.
type Project struct {
	Config config.Config
	Dir    statedir.Dir
	Speed  int

	playbooks playbook.Set
	// origin and tracker are the addresses for code and for claims.
	origin, tracker string
	access          github.Options
	// client is nil for the reason in noGitHub. A task needs neither.
	client   *github.Client
	noGitHub error
	secrets  []string
	redactor *redact.Redactor
}

// Read gathers what an engine needs. It uses no network.
func Read(ctx context.Context, cfg config.Config, dir statedir.Dir, speed int) (_ *Project, err error) {
	p := &Project{Config: cfg, Dir: dir, Speed: speed}
	if p.playbooks, err = playbook.Load(cfg.Root); err != nil {
		return nil, err
	}
	var noOrigin, noTracker error
	p.origin, noOrigin = mirror.OriginURL(ctx, cfg.Root, "origin")
	if p.tracker = p.origin; cfg.Claims.Remote != "origin" {
		if p.tracker, noTracker = mirror.OriginURL(ctx, cfg.Root, cfg.Claims.Remote); noTracker != nil {
			noTracker = fmt.Errorf("tracker_remote: %w", noTracker)
		}
	}
	p.access, err = github.Discover(ctx, p.origin)
	if p.noGitHub = errors.Join(noOrigin, noTracker, err); p.noGitHub == nil {
		p.access.Speed = speed
		p.client, p.noGitHub = github.New(p.access)
	}
	p.secrets = []string{p.access.Token, os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")}
	if model, err := modelproxy.FromEnv(os.Environ()); err == nil {
		p.secrets = append(p.secrets, model.Secret)
	}
	p.redactor = redact.New(p.secrets...)
	return p, nil
}

// Warnings says what in the settings is probably not what was meant.
func (p *Project) Warnings() []string {
	warnings, s := p.Config.Warnings, p.Config.Sentinel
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

func (p *Project) rules() core.Rules {
	s := p.Config.Sentinel
	return core.Rules{
		Slots: s.MaxConcurrent, Agent: s.Agent, Escalation: s.Escalation, Budget: s.Budget,
		Verification: p.Config.Verifying.Timeout, Speed: p.Speed,
		Playbook: func(label string) core.Playbook {
			book := p.playbooks.For(label)
			return core.Playbook{Proof: book.Proof, Model: book.Model, Timeout: book.Timeout, Level: book.Verify}
		},
	}
}

func (p *Project) openMirror() (*mirror.Mirror, error) {
	return mirror.Open(mirror.Options{
		Dir: p.Dir.Mirror(), Origin: p.origin, Checkout: p.Config.Root, Token: p.access.Token, API: p.access.API,
		Signing: p.Config.Signing, KeyFile: p.Dir.SigningKey(), Secrets: p.redactor,
	})
}

func (p *Project) openPool() (*dispatch.Pool, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return dispatch.NewPool(dispatch.Options{
		StateDir: string(p.Dir), Executable: self, Speed: p.Speed, Environ: os.Environ(), Secrets: p.secrets,
	})
}
