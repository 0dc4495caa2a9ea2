package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

// follow copies the worker's reports into the run's folder until the activity
// ends. It reads that end from the history too, since the workflow itself moves
// only while some worker is up. completed is set if the verdict is the worker's.
func (r *remote) follow(ctx context.Context) (v verdict.Verdict, completed bool) {
	defer r.waiting.Delete(r.channel.workflow)
	var failure error
	err := r.channel.follow(ctx, func(event *history.HistoryEvent) bool {
		switch event.GetEventType() {
		case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
			v, failure = decode[verdict.Verdict](event.GetActivityTaskCompletedEventAttributes().GetResult())
			completed = failure == nil
		case enums.EVENT_TYPE_ACTIVITY_TASK_TIMED_OUT:
			failure = errors.New("no heartbeat came in time; the worker was killed, or lost touch with Temporal")
		case enums.EVENT_TYPE_ACTIVITY_TASK_FAILED:
			failure = errors.New(event.GetActivityTaskFailedEventAttributes().GetFailure().GetMessage())
		default:
			failure = onSignal(event, reportSignal, r.store)
		}
		return failure == nil && !completed
	})
	if !completed {
		if gone(err) {
			err = errors.New("the Temporal service no longer has its workflow")
		}
		v = unfinished(cmp.Or(failure, err, errors.New("its workflow was ended in Temporal")))
		v.CostUSD = r.dir.Spent()
	}
	if worker := r.placement(); worker != "" && v.Outcome == verdict.Infrastructure {
		v.Reason = fmt.Sprintf("worker %s: %s", worker, v.Reason)
	}
	v.Reason = text.Line(r.secrets.String(v.Reason))
	return v, completed
}

func unfinished(cause error) verdict.Verdict {
	switch {
	case errors.Is(cause, errCancelled), errors.Is(cause, errAbandoned):
		return verdict.Verdict{Outcome: verdict.Cancelled, Reason: cause.Error()}
	case errors.Is(cause, syscall.ENOSPC):
		return verdict.Faulted(verdict.Disk, cause)
	}
	return verdict.Faulted(verdict.Lost, cause)
}

func (r *remote) store(news report) error {
	// Only the bundle is worth losing the run for.
	_ = news.Log.writeTo(r.dir.Log(), maxLogBytes)
	if news.CostUSD > 0 {
		_ = r.dir.Spend(news.CostUSD)
	}
	for _, n := range news.Notices {
		if n.Number <= r.notified {
			continue
		}
		if r.notified = n.Number; n.Number > r.stored {
			_ = r.dir.AddNotice(n)
		}
		r.note(n)
		r.notify(n)
	}
	if waiter, ok := r.answers.LoadAndDelete(news.Answer.ID); ok {
		waiter.(chan answer) <- news.Answer
	}
	return news.Bundle.writeTo(r.dir.Bundle(), maxResultBytes)
}

// recall reads what an earlier daemon stored.
func (r *remote) recall() {
	for _, n := range r.dir.Notices(0) {
		r.stored = n.Number
		r.note(n)
	}
	if r.placement() == "" {
		r.waiting.Store(r.channel.workflow, time.Now())
	}
}

func (r *remote) note(n verdict.Notice) {
	if n.Kind == verdict.Placed {
		r.worker.Store(&n.Subject)
		r.waiting.Delete(r.channel.workflow)
	}
}
