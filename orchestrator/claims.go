package orchestrator

import (
	"context"

	"sentinel/internal/text"
	"sentinel/orchestrator/core"
)

// take takes or renews a claim. A push that has begun is seen through even if
// the claim is no longer wanted, so that the core can give it back.
func (sh *shift) take(ctx context.Context, w *worker, effect core.Take) error {
	sig, err := sh.engine.journal.Signal(effect.Signal)
	if err != nil {
		return err
	}
	first := !sig.Claim.Mine
	return sh.persist(ctx, w, sig.ID, func() error {
		// Its run would ask the same, but with a slot in hand for as long as GitHub gave no answer.
		if first {
			at, err := sh.site(ctx, sig.RepoID)
			if err == nil {
				err = at.stillWanted(ctx, sig, pollTrust)
			}
			if err != nil {
				return passing{err}
			}
		}
		claimed, err := sh.claim(sh.engine.running, effect.Repo, sig.ID, effect.Want)
		if err == nil && first {
			err = sh.endDelay(sh.engine.running, sig)
		}
		if err != nil {
			return err
		}
		return sh.submit(sh.engine.running, claimed)
	})
}

// claim's errors are never permanent: without a claim there is nothing to do but wait.
func (sh *shift) claim(ctx context.Context, repo int64, signal string, want core.Want) (core.Claimed, error) {
	at, err := sh.site(ctx, repo)
	if err != nil {
		return core.Claimed{}, err
	}
	result, err := at.claims.Take(ctx, signal, want.Want)
	if err != nil {
		return core.Claimed{}, passing{err}
	}
	result.Holder, result.Last.Outcome = text.Cut(text.Line(result.Holder), 200), text.Cut(text.Line(result.Last.Outcome), 200)
	return want.Answer(signal, result), nil
}
