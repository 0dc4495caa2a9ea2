package orchestrator

import (
	"context"
	"errors"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/dispatch/playbook"
	"sentinel/dispatch/verdict"
	"sentinel/internal/scope"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/report"
)

// attendance is one run, from its launch or adoption to sentinel's own commit
// of its result.
type attendance struct {
	*Engine
	worker  *worker
	run     core.Run
	history core.History
	sig     *core.Signal
	book    playbook.Playbook
	// refusal is set when the branch to build on may not be trusted.
	refusal string
}

func (e *Engine) attend(ctx context.Context, w *worker, effect core.Attend) error {
	history, err := e.journal.History(effect.Signal, journal.Latest)
	if err != nil {
		return err
	}
	a := &attendance{Engine: e, worker: w, run: effect.Run, history: history, sig: history.Signal}
	a.book = e.playbooks.For(a.sig.Label)
	ran := core.Ran{About: core.About{Signal: a.sig.ID}, RunEnded: core.RunEnded{Run: a.run.ID}}
	if ran.Verdict, err = e.pool.Run(ctx, a.run.ID, a.prepare, func(n verdict.Notice) { a.notice(ctx, n) }); err != nil {
		return err
	}
	if ran.Refusal = a.refusal; ran.Verdict.Outcome == verdict.Succeeded {
		if err := a.accept(ctx, &ran.RunEnded); err != nil {
			return err
		}
	}
	if err := e.loop.submit(ctx, ran); err != nil {
		return err
	}
	e.pool.Release(a.run.ID)
	return nil
}

// notice drops what it cannot store: whoever adopts the run hears it again.
func (a *attendance) notice(ctx context.Context, n verdict.Notice) {
	_ = a.loop.submit(ctx, core.Noticed{About: core.About{Signal: a.sig.ID}, RunNoticed: core.RunNoticed{Run: a.run.ID, Notice: n}})
}

func (a *attendance) scope() scope.Scope {
	return scope.Scope{Paths: a.book.Paths, TestPaths: a.Config.Verifying.TestPaths}
}

// prepare is called only for a run that has never been launched.
func (a *attendance) prepare(ctx context.Context) (dispatch.Job, error) {
	var from start
	err := a.persist(ctx, a.worker, a.sig.ID, func() (err error) {
		from, err = a.findStart(ctx)
		return err
	})
	if err != nil {
		return dispatch.Job{}, errors.New(a.describe(err))
	}
	prompt, err := a.book.Prompt(a.promptInput(from))
	return dispatch.Job{
		Issue: a.sig.Issue, Attempt: a.run.Attempt,
		Harness: a.run.Harness, Command: a.Config.Sentinel.Agent.Command, Model: a.run.Model,
		Timeout: a.run.Timeout, BudgetUSD: a.run.BudgetUSD, Prompt: prompt,
		Proof: a.sig.Round.Proof, Level: a.run.Level, Scope: a.scope(),
		Mirror: a.mirror.Dir(), Base: from.base, Parent: from.parent, Seed: from.seed,
		Config: a.Config, Policy: a.policy,
	}, err
}

func (a *attendance) promptInput(from start) playbook.Input {
	t := a.history.Trigger
	in := playbook.Input{
		Repo: a.sig.Repo, Issue: t.Issue, Title: t.Title, Body: t.Body, Trusted: a.sig.Task(),
		Commands: a.Config.Commands, Earlier: a.history.Failures(),
		Seeded: from.seed != "", Continued: from.parent != from.base,
	}
	for _, c := range t.Comments {
		in.Comments = append(in.Comments, playbook.Comment(c))
	}
	switch a.sig.Round.FollowUp {
	case core.AfterCI:
		in.FollowUp = &playbook.FollowUp{Kind: playbook.CI, Text: a.history.FollowUp}
	case core.AfterReview:
		in.FollowUp = &playbook.FollowUp{Kind: playbook.Review, Text: a.history.FollowUp}
	}
	return in
}

// accept brings a successful result into the mirror, or turns it into a failure.
func (a *attendance) accept(ctx context.Context, ended *core.RunEnded) error {
	v := &ended.Verdict
	head := core.Head{Branch: a.newBranch(), SkipsCI: !a.sig.Task() && !a.sig.WatchesCI(a.run.Level)}
	if head.Continues = v.Parent != v.Base; head.Continues {
		head.Branch = a.lastBranch()
	}
	err := a.persist(ctx, a.worker, a.sig.ID, func() (err error) {
		head.Commit, err = a.mirror.Accept(ctx, mirror.Proposal{
			ID: a.run.ID, Bundle: a.pool.Bundle(a.run.ID), Parent: v.Parent, Commit: v.Commit,
			Message: report.CommitMessage(a.history, a.run, *v), At: a.run.Started.Add(v.Elapsed), SkipCI: head.SkipsCI,
			Scope: a.scope(), MaxBytes: a.Config.Verifying.MaxChangeBytes,
		})
		return err
	})
	switch {
	case err == nil:
		ended.Head = head
	case ctx.Err() != nil:
		return err
	default:
		v.Outcome, v.Reason = verdict.ChecksFailed, "the change may not be published: "+a.describe(err)
		v.Evidence.Grade, v.Evidence.Cause = "", ""
	}
	return nil
}
