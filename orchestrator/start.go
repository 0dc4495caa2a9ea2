package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"sentinel/dispatch/mirror"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/git"
	"sentinel/orchestrator/core"
)

// start is where a run's work begins (see dispatch.Job), and under which settings.
type start struct {
	*settings
	origin, base, parent, seed string
}

// findStart continues an open pull request's branch, and otherwise begins at
// the tip of the default branch.
func (a *attendance) findStart(ctx context.Context) (from start, err error) {
	if a.sig.Task() {
		return start{settings: a.own, base: a.sig.Round.Manual.Base, parent: a.sig.Round.Manual.Base}, nil
	}
	if _, err := a.repo(a.sig.RepoID); err != nil {
		return from, final{err}
	}
	at, err := a.site(ctx, a.sig.RepoID)
	if err != nil {
		return from, err
	}
	if err := at.stillWanted(ctx, a.sig, pollTrust); err != nil {
		return from, err
	}
	if from.settings, err = at.repo.settings(ctx); err != nil {
		return from, err
	}
	if err := at.mirror.Refresh(ctx); err != nil {
		return from, err
	}
	_, tip := at.mirror.Default()
	from.origin, from.base, from.parent = git.WithoutLogin(at.origin), tip, tip
	at.caveats.Do(func() {
		caveats, _ := at.mirror.Caveats(ctx, tip) // only advice
		for _, caveat := range caveats {
			a.engine.Log.Warn(at.Name + ": " + caveat)
		}
	})

	branch := a.branch(a.lastBranch(at.mirror))
	parent, open := at.mirror.Tip(branch)
	if open {
		if _, open, err = at.client.OpenPull(ctx, branch); err != nil {
			return from, err
		}
	}
	switch {
	case open:
		from.parent = parent
		if from.base, err = at.mirror.MergeBase(ctx, tip, parent); err != nil {
			return from, final{err}
		}
		return from, a.checkSignatures(ctx, at.mirror, branch, from.base, parent)
	case a.sig.Round.FollowUp != "":
		return from, a.followUpOrphaned(ctx, at)
	case a.sig.Round.Proof == verdict.ProveFix && a.sig.Issue != 0:
		from.seed, err = a.findSeed()
	}
	return from, err
}

// findSeed returns the commit of a proven replicate of the same issue. It is
// sentinel's own, from the mirror, whatever has happened to its branch since.
func (a *attendance) findSeed() (string, error) {
	siblings, err := a.engine.journal.Matching(core.IssuePrefix(a.sig.Issue))
	for _, s := range siblings {
		if s.RepoID == a.sig.RepoID && s.Phase == core.Succeeded && s.Round.Proof == verdict.ProveFailure && s.Round.Evidence == verdict.Proven {
			return s.Head.Commit, nil
		}
	}
	return "", err
}

func (a *attendance) checkSignatures(ctx context.Context, m *mirror.Mirror, branch, base, tip string) error {
	unsigned, err := m.VerifySignatures(ctx, base, tip)
	if err != nil || len(unsigned) == 0 {
		return err
	}
	finding := fmt.Sprintf("%s has commits that no allowed key signed (%d, such as %.10s)", branch, len(unsigned), unsigned[0])
	if a.Config.Signing.Enforcement != config.Enforce {
		a.notice(ctx, verdict.Notice{Kind: verdict.Warned, Text: finding})
		return nil
	}
	a.refusal = finding + ", and signing_enforcement is enforce; sign them, or list their key in allowed_signers"
	return final{errors.New(a.refusal)}
}

// followUpOrphaned tells the core what became of the pull request, which ends the round.
func (a *attendance) followUpOrphaned(ctx context.Context, at *site) error {
	look := core.Look{Signal: a.sig.ID, Repo: at.ID, Pull: a.sig.Pull.Number, Commit: a.sig.Head.Commit}
	if err := (&looker{shift: a.shift}).look(ctx, look); err != nil {
		return err
	}
	return final{errors.New("the pull request or its branch is gone")}
}
