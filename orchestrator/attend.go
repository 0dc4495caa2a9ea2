package orchestrator

import (
	"context"
	"errors"
	"strings"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/dispatch/playbook"
	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/report"
)

// attendance is one run, from its launch or adoption to sentinel's own commit
// of its result.
type attendance struct {
	*shift
	worker  *worker
	run     core.Run
	history core.History
	sig     *core.Signal
	// refusal is set when the branch to build on may not be trusted.
	refusal string
}

func (sh *shift) attend(ctx context.Context, w *worker, effect core.Attend) error {
	history, err := sh.engine.journal.History(effect.Signal, journal.Latest)
	if err != nil {
		return err
	}
	a := &attendance{shift: sh, worker: w, run: effect.Run, history: history, sig: history.Signal}
	ran := core.Ran{About: core.About{Signal: a.sig.ID}, RunEnded: core.RunEnded{Run: a.run.ID}}
	if ran.Verdict, err = sh.engine.executor.Run(ctx, a.run.ID, a.prepare, func(n verdict.Notice) { a.notice(ctx, n) }); err != nil {
		return err
	}
	if ran.Refusal = a.refusal; ran.Verdict.Outcome == verdict.Succeeded {
		if err := a.accept(ctx, &ran.RunEnded); err != nil {
			return err
		}
	}
	if err := sh.submit(ctx, ran); err != nil {
		return err
	}
	sh.engine.executor.Release(a.run.ID)
	return nil
}

// notice drops what it cannot store: whoever adopts the run hears it again.
func (a *attendance) notice(ctx context.Context, n verdict.Notice) {
	if n.Kind == verdict.Steered && !a.Config.Agents.InterventionTracking {
		return
	}
	_ = a.submit(ctx, core.Noticed{About: core.About{Signal: a.sig.ID}, RunNoticed: core.RunNoticed{Run: a.run.ID, Notice: n}})
}

// prepare is called only for a run that has never been launched.
func (a *attendance) prepare(ctx context.Context) (dispatch.Job, error) {
	var from start
	err := a.persist(ctx, a.worker, a.sig.ID, func() (err error) {
		if from, err = a.findStart(ctx); err != nil {
			return err
		}
		return a.endDelay(ctx, a.sig)
	})
	if err != nil {
		return dispatch.Job{}, errors.New(a.describe(err))
	}
	policy, withheld := withholdCredentials(from.policy, a.redactor)
	if len(withheld) > 0 {
		a.notice(ctx, verdict.Notice{Kind: verdict.Warned, Text: "hooks run without their " + strings.Join(withheld, ", ") +
			", which the agent could read; to allow that, export each to sentinel and list it in sandbox.env"})
	}
	prompt, err := from.playbooks.For(a.sig.Label).Prompt(a.promptInput(from))
	return dispatch.Job{
		Issue: a.sig.Issue, Attempt: a.run.Attempt,
		Harness: a.run.Harness, Command: a.Config.Sentinel.Agent.Command, Model: a.run.Model,
		Timeout: a.run.Timeout, BudgetUSD: a.run.BudgetUSD, Prompt: prompt,
		Proof: a.sig.Round.Proof, Level: a.run.Level, Scope: a.run.Scope,
		Mirror: a.Dir.Mirror(a.sig.RepoID), Origin: from.origin, Base: from.base, Parent: from.parent, Seed: from.seed,
		Config: from.config, Policy: policy,
	}, err
}

func (a *attendance) promptInput(from start) playbook.Input {
	t := a.history.Trigger
	in := playbook.Input{
		Repo: a.sig.Repo, Issue: t.Issue, Title: t.Title, Body: t.Body, Trusted: a.sig.Task(),
		Commands: from.config.Commands, Earlier: a.history.Failures(),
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
	// A mirror of its own needs no GitHub, and sees the newest refs.
	m, err := a.openMirror(a.sig.RepoID, "", nil)
	if err != nil {
		return err
	}
	v, last := &ended.Verdict, a.lastBranch(m)
	head := core.Head{Branch: a.branch(last + 1), SkipsCI: !a.sig.Task() && !a.sig.WatchesCI(a.run.Level)}
	if head.Continues = v.Parent != v.Base; head.Continues {
		head.Branch = a.branch(last)
	}
	err = a.persist(ctx, a.worker, a.sig.ID, func() (err error) {
		// A cancelled round wants only its slot back, whatever ails the mirror.
		if sig, _ := a.engine.journal.Signal(a.sig.ID); sig != nil && !sig.Active() {
			return nil
		}
		head.Commit, err = m.Accept(ctx, mirror.Proposal{
			ID: a.run.ID, Bundle: a.engine.executor.Bundle(a.run.ID), Parent: v.Parent, Commit: v.Commit,
			Message: report.CommitMessage(a.history, a.run, *v), At: a.run.Started.Add(v.Elapsed), SkipCI: head.SkipsCI,
			Scope: a.run.Scope, MaxBytes: a.Config.Verifying.MaxChangeBytes,
		})
		return err
	})
	switch {
	case err == nil && head.Commit == "":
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
