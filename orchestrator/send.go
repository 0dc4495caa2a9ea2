package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sentinel/dispatch/mirror"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/report"
	"sentinel/sources/github"
)

// send makes one write of the outbox. Each kind is safe to repeat.
func (sh *shift) send(ctx context.Context, w *worker, effect core.Send) error {
	about, write := core.About{Signal: effect.Signal}, effect.Write
	history, err := sh.engine.journal.History(effect.Signal, write.Seq)
	if err != nil {
		return err
	}
	done, tries := core.WriteDone{Write: write.Seq}, 0
	err = sh.persist(ctx, w, effect.Signal, func() error {
		if write.Claimed {
			if err := sh.checkClaim(ctx, effect); err != nil {
				return err
			}
		}
		err := sh.write(ctx, history, write, &done)
		// A reaction is a courtesy, which must not keep the result waiting behind it.
		if tries++; err != nil && write.Kind == core.React && tries >= stuckAfter {
			return final{err}
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		abandoned := core.WriteAbandoned{Write: write.Seq, Reason: sh.describe(err)}
		return sh.submit(ctx, core.Unsendable{About: about, WriteAbandoned: abandoned, Moved: errors.Is(err, mirror.ErrMoved)})
	}
	if err != nil {
		return err
	}
	return sh.submit(ctx, core.Sent{About: about, WriteDone: done})
}

func (sh *shift) checkClaim(ctx context.Context, effect core.Send) error {
	claimed, err := sh.claim(ctx, effect.Repo, effect.Signal, effect.Want)
	if err != nil || claimed.Claim.Mine {
		return err
	}
	if err := sh.submit(ctx, claimed); err != nil {
		return err
	}
	return final{fmt.Errorf("%s has taken the signal over", claimed.Claim.Holder)}
}

func (sh *shift) write(ctx context.Context, h core.History, w core.Write, done *core.WriteDone) error {
	if w.Kind == core.Deliver {
		if err := sh.local.Deliver(ctx, h.Signal.Round.Manual.Checkout, w.Head.Branch, w.Head.Commit); err != nil {
			return final{err}
		}
		done.Head = w.Head
		return nil
	}
	at, err := sh.site(ctx, h.Signal.RepoID)
	if err != nil {
		return err
	}
	// What would be published is checked against the issue as it is now.
	if w.Kind == core.Push || w.Kind == core.OpenPull && time.Since(h.Time) > pollTrust {
		if err := at.stillWanted(ctx, h.Signal, 0); err != nil {
			return err
		}
	}
	switch w.Kind {
	case core.React:
		err = at.client.React(ctx, w.On)
	case core.Push:
		done.Head = w.Head
		err = at.mirror.Push(ctx, w.Head.Branch, w.Head.Commit, w.Parent)
	case core.OpenPull:
		done.Pull, err = sh.openPull(ctx, at, h, w.Head)
	case core.Comment:
		// The time keeps the marker unique even after a state folder is lost.
		marker := fmt.Sprintf("%s-%d", h.Signal.ID, h.Time.UnixMicro())
		done.URL, err = at.client.EnsureComment(ctx, w.On, marker, sh.redactor.String(report.Comment(h)))
	case core.Unskip:
		done.Head = core.Head{Branch: w.Head.Branch, Continues: w.Head.Continues}
		done.Head.Commit, err = at.mirror.Unskip(ctx, w.Head.Branch, w.Head.Commit)
	case core.FinishClaim:
		err = at.claims.Finish(ctx, h.Signal.ID, w.Ending)
	}
	return err
}

func (sh *shift) openPull(ctx context.Context, at *site, h core.History, head core.Head) (core.Pull, error) {
	// A pull request that a person closed during a follow-up stays closed.
	if known := h.Signal.Pull; known.Open() && h.Signal.Round.FollowUp != "" {
		if pull, err := at.client.Pull(ctx, known.Number); err != nil || pull.Closed {
			return corePull(pull), err
		}
	}
	base, _ := at.mirror.Default()
	pull, err := at.client.EnsurePull(ctx, github.PullSpec{
		Head: head.Branch, Commit: head.Commit, Base: cmp.Or(base, at.defaultBranch),
		Title: report.Title(h), Body: sh.redactor.String(report.PullRequest(h)),
	})
	return corePull(pull), err
}
