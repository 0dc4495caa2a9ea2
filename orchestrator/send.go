package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"sentinel/dispatch/mirror"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/report"
	"sentinel/sources/github"
)

// send makes one write of the outbox. Each kind is safe to repeat.
func (e *Engine) send(ctx context.Context, w *worker, effect core.Send) error {
	about, write := core.About{Signal: effect.Signal}, effect.Write
	history, err := e.journal.History(effect.Signal, write.Seq)
	if err != nil {
		return err
	}
	done := core.WriteDone{Write: write.Seq}
	err = e.persist(ctx, w, effect.Signal, func() error {
		if write.Claimed {
			if err := e.checkClaim(ctx, effect); err != nil {
				return err
			}
		}
		return e.write(ctx, history, write, &done)
	})
	if err != nil && ctx.Err() == nil {
		abandoned := core.WriteAbandoned{Write: write.Seq, Reason: e.describe(err)}
		return e.loop.submit(ctx, core.Unsendable{About: about, WriteAbandoned: abandoned, Moved: errors.Is(err, mirror.ErrMoved)})
	}
	if err != nil {
		return err
	}
	return e.loop.submit(ctx, core.Sent{About: about, WriteDone: done})
}

func (e *Engine) checkClaim(ctx context.Context, effect core.Send) error {
	claimed, err := e.claim(ctx, effect.Signal, effect.Want)
	if err != nil || claimed.Claim.Mine {
		return err
	}
	if err := e.loop.submit(ctx, claimed); err != nil {
		return err
	}
	return final{fmt.Errorf("%s has taken the signal over", claimed.Claim.Holder)}
}

func (e *Engine) write(ctx context.Context, h core.History, w core.Write, done *core.WriteDone) error {
	if w.Kind == core.Deliver {
		if err := e.mirror.Deliver(ctx, h.Signal.Round.Manual.Checkout, w.Head.Branch, w.Head.Commit); err != nil {
			return final{err}
		}
		done.Head = w.Head
		return nil
	}
	conn, err := e.hub.connect(ctx)
	if err != nil {
		return err
	}
	switch w.Kind {
	case core.React:
		err = e.client.React(ctx, w.On)
	case core.Push:
		done.Head = w.Head
		err = e.mirror.Push(ctx, w.Head.Branch, w.Head.Commit, w.Parent)
	case core.OpenPull:
		done.Pull, err = e.openPull(ctx, conn, h, w.Head)
	case core.Comment:
		// The time keeps the marker unique even after a state folder is lost.
		marker := fmt.Sprintf("%s-%d", h.Signal.ID, h.Time.UnixMicro())
		done.URL, err = e.client.EnsureComment(ctx, w.On, marker, e.redactor.String(report.Comment(h)))
	case core.Unskip:
		done.Head = core.Head{Branch: w.Head.Branch, Continues: w.Head.Continues}
		done.Head.Commit, err = e.mirror.Unskip(ctx, w.Head.Branch, w.Head.Commit)
	case core.FinishClaim:
		err = conn.claims.Finish(ctx, h.Signal.ID, w.EventID, string(w.Outcome))
	}
	return err
}

func (e *Engine) openPull(ctx context.Context, conn *connection, h core.History, head core.Head) (core.Pull, error) {
	// A pull request that a person closed during a follow-up stays closed.
	if known := h.Signal.Pull; known.Open() && h.Signal.Round.FollowUp != "" {
		if pull, err := e.client.Pull(ctx, known.Number); err != nil || pull.Closed {
			return corePull(pull), err
		}
	}
	base, _ := e.mirror.Default()
	if base == "" {
		base = conn.DefaultBranch
	}
	pull, err := e.client.EnsurePull(ctx, github.PullSpec{
		Head: head.Branch, Commit: head.Commit, Base: base,
		Title: report.Title(h), Body: e.redactor.String(report.PullRequest(h)),
	})
	return corePull(pull), err
}
