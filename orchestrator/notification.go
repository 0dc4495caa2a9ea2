package orchestrator

import (
	"context"
	"errors"
	"time"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/notify"
)

// notificationLife is how long news stays worth sending.
const notificationLife = 24 * time.Hour

func (sh *shift) notify(ctx context.Context, w *worker, n core.Notification) error {
	message := notify.OfPause(n)
	if n.Signal != "" {
		history, err := sh.engine.journal.History(n.Signal, n.Seq)
		if err != nil {
			return err
		}
		message = notify.OfRound(n, history)
	}
	err := sh.persist(ctx, w, "", func() error {
		err := sh.hooks.Send(ctx, n.Hook, message)
		if errors.Is(err, notify.ErrRefused) || err != nil && time.Since(n.At) > notificationLife {
			return final{err}
		}
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	ended := core.NotificationEnded{Notification: n.Seq}
	if err != nil {
		ended.Failure = sh.describe(err)
	}
	return sh.submit(ctx, core.Notified{NotificationEnded: ended})
}
