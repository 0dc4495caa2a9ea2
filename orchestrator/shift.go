package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"sentinel/dispatch/mirror"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/notify"
	"sentinel/sources/github"
)

// shift is an engine at work under one reading of the config. A reload starts
// the next; effects under way stay with the one that began them.
type shift struct {
	*Project
	engine *Engine
	repos  []*repo
	// local holds the commits of tasks.
	local *mirror.Mirror
	hooks notify.Hooks
	// over is closed when the next shift begins, and reloaded is set on all but the first.
	over     chan struct{}
	reloaded bool
}

func newShift(e *Engine, p *Project, g core.Global) (_ *shift, err error) {
	sh := &shift{Project: p, engine: e, hooks: notify.New(p.Config.Sentinel.Notifications), over: make(chan struct{})}
	for _, served := range p.served {
		sh.repos = append(sh.repos, newRepo(sh, served, g))
	}
	sh.local, err = sh.openMirror(core.Local, "", nil)
	return sh, err
}

func (sh *shift) rules() core.Rules {
	rules := sh.Project.rules()
	rules.ByHand, rules.Hooks = sh.engine.Mode == ByHand, sh.hooks.Names()
	for _, r := range sh.repos {
		if id, bound := r.id(); bound {
			rules.Repos[id] = r.rules()
		}
	}
	return rules
}

// rules are those of the operator's settings alone, and so serve only tasks.
func (p *Project) rules() core.Rules {
	s := p.Config.Sentinel
	return core.Rules{
		Slots: s.MaxConcurrent, Agent: s.Agent, Escalation: s.Escalation, Budget: s.Budget,
		Priced:       func(model string) bool { _, ok := s.PriceOf(model); return ok },
		Verification: p.Config.Verifying.Timeout, StealAfter: p.Config.Claims.StealAfter, Speed: p.Speed,
		Repos: map[int64]core.RepoRules{core.Local: {Playbook: p.own.playbook}},
	}
}

// openMirror needs an origin and a client only to reach the remote.
func (p *Project) openMirror(id int64, origin string, client *github.Client) (*mirror.Mirror, error) {
	o := mirror.Options{
		Dir: p.Dir.Mirror(id), Origin: origin, Checkout: p.Config.Root,
		Signing: p.Config.Signing, KeyFile: p.Dir.SigningKey(), Secrets: p.redactor,
	}
	if client != nil {
		o.Token, o.API = client.Token, p.account.API()
	}
	return mirror.Open(o)
}

// repo returns the served repository with this ID.
func (sh *shift) repo(id int64) (*repo, error) {
	for _, r := range sh.repos {
		if own, bound := r.id(); bound && own == id {
			return r, nil
		}
	}
	return nil, errors.Join(errors.New("its repository is not being served; check sentinel.repos"), sh.noGitHub)
}

// site connects to the served repository with this ID.
func (sh *shift) site(ctx context.Context, id int64) (*site, error) {
	r, err := sh.repo(id)
	if err != nil {
		return nil, err
	}
	s, err := r.connect(ctx)
	if err == nil && s.ID != id {
		return nil, fmt.Errorf("%s is now another repository than the signal's", s.Name)
	}
	return s, err
}

// workShifts runs each shift's jobs in turn.
func (e *Engine) workShifts(ctx context.Context) error {
	for ctx.Err() == nil {
		sh := e.shift.Load()
		during, end := context.WithCancel(ctx)
		jobs := []Job{sh.watchCI, sh.watchCapacity, sh.keepHouse, func(ctx context.Context) error {
			select {
			case <-sh.over:
			case <-ctx.Done():
			}
			end()
			return nil
		}}
		if e.Mode == Daemon {
			jobs = append(jobs, sh.keepSchedule, sh.listenForWebhooks)
		}
		for _, r := range sh.repos {
			if e.Mode != ByHand {
				jobs = append(jobs, r.pollWhenDue)
			}
		}
		e.together(during, jobs...)
	}
	return nil
}

// perform carries out one effect. It gives up only when ctx ends.
func (sh *shift) perform(ctx context.Context, w *worker, effect core.Effect) error {
	ctx = github.InPassing(ctx) // only polls read the same thing again
	switch effect := effect.(type) {
	case core.Attend:
		return sh.attend(ctx, w, effect)
	case core.Stop:
		if err := sh.engine.executor.Cancel(effect.Run); err != nil {
			return err
		}
		w.rest() // owed until the run has ended
	case core.Take:
		return sh.take(ctx, w, effect)
	case core.Send:
		return sh.send(ctx, w, effect)
	case core.Notification:
		return sh.notify(ctx, w, effect)
	}
	return nil
}

func (sh *shift) submit(ctx context.Context, in core.Input) error {
	return sh.engine.loop.submit(ctx, in)
}

func (sh *shift) read(ctx context.Context, use func(*core.State, core.Rules)) error {
	return sh.engine.loop.read(ctx, use)
}
