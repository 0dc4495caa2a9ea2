package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"sentinel/dispatch"
	"sentinel/dispatch/verdict"
	"sentinel/internal/timer"
)

var errUnwanted = errors.New("its workflow has ended")

// assignment is a worker's side of one run. Its id is its workflow's.
type assignment struct {
	*machine
	order    order
	id       string
	channel  channel
	reporter *reporter
	// carried is closed once the commits that follow the order have arrived.
	carried chan struct{}
}

// carryOut is the activity.
func (m *machine) carryOut(ctx context.Context, o order) (verdict.Verdict, error) {
	info := activity.GetInfo(ctx)
	id := info.WorkflowExecution.ID
	m.busy.Store(id, true)
	defer m.busy.Delete(id)
	dir, _, err := m.pool.Open(id)
	if err != nil {
		return m.pool.LaunchFault(err), nil
	}
	defer m.pool.Release(id)
	c := channel{service: m.service, workflow: id}
	a := &assignment{machine: m, order: o, id: id, channel: c, reporter: newReporter(c, dir, m.Name), carried: make(chan struct{})}
	m.Log.Info("run taken", "run", id)

	// held lasts for as long as the result is wanted and can be delivered.
	held, lose := context.WithCancelCause(ctx)
	var beside sync.WaitGroup
	defer beside.Wait()
	defer lose(nil)
	beside.Go(func() { lose(a.beat(held, info.TaskToken, info.HeartbeatTimeout)) })
	beside.Go(func() { lose(a.listen(held)) })
	v, err := a.run(held, lose)
	if err != nil {
		err = errors.New(m.secrets.String(err.Error()))
		m.Log.Warn("run lost; its agent is stopped", "run", id, "cause", err)
		return verdict.Verdict{}, err
	}
	m.Log.Info("run ended", "run", id, "outcome", v.Outcome)
	return v, nil
}

func (a *assignment) run(held context.Context, lose context.CancelCauseFunc) (verdict.Verdict, error) {
	// The pool is waited for even when the run is lost, so that the slot is free
	// only once the agent is gone.
	defer context.AfterFunc(held, a.cancel)()
	ended := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		if err := a.reporter.keepUp(held, ended); err != nil {
			lose(err)
		}
	})
	v, _ := a.pool.AtSpeed(a.order.Speed).Run(context.WithoutCancel(held), a.id, a.prepare, a.reporter.notice)
	close(ended)
	reporting.Wait()
	if held.Err() != nil {
		return v, context.Cause(held)
	}
	return a.reporter.deliver(held, v)
}

func (a *assignment) cancel() {
	if err := a.pool.Cancel(a.id); err != nil {
		a.Log.Warn("the agent could not be stopped", "run", a.id, "error", err)
	}
}

func (a *assignment) prepare(ctx context.Context) (dispatch.Job, error) {
	mirror, err := a.mirrors.holding(ctx, a.order.Job.Origin, a.order.Needs)
	if err == nil && a.order.CarriedBytes > 0 {
		select {
		case <-a.carried:
			err = unpack(ctx, mirror, carriedFile(a.pool.Record(a.id)))
		case <-time.After(lease(1)):
			err = errors.New("the daemon did not send the commits that the run starts from")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		return dispatch.Job{}, err
	}
	job, warnings, err := a.order.localJob(a.Config, mirror)
	for _, warning := range warnings {
		a.reporter.notice(verdict.Notice{Kind: verdict.Warned, Text: fmt.Sprintf("worker %s: %s", a.Name, warning)})
	}
	return job, err
}

// beat sends heartbeats until the run is lost. The SDK's own would give the run
// up at the first one that fails, long before Temporal does.
func (a *assignment) beat(ctx context.Context, token []byte, lease time.Duration) error {
	for heard := time.Now(); timer.Sleep(ctx, lease/8) == nil; {
		call, cancel := context.WithDeadline(ctx, heard.Add(lease))
		sent := time.Now()
		err := a.service.RecordActivityHeartbeat(call, token)
		cancel()
		switch {
		case err == nil:
			heard = sent
		case temporal.IsCanceledError(err):
			heard = sent
			a.cancel()
		case gone(err):
			return errUnwanted
		case time.Since(heard) > lease:
			return fmt.Errorf("no heartbeat has reached Temporal for %s: %w", lease, err)
		}
	}
	return nil
}

// listen acts on what the daemon sends, until the workflow ends.
func (a *assignment) listen(ctx context.Context) error {
	var failure error
	said := map[string]bool{}

	var received int64
	err := a.channel.follow(ctx, func(event *history.HistoryEvent) bool {
		if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCEL_REQUESTED {
			a.cancel()
		}
		failure = errors.Join(
			onSignal(event, commitsSignal, func(p piece) error {
				if p.At != received { // sent again
					return nil
				}
				err := p.writeTo(carriedFile(a.pool.Record(a.id)), maxCarriedBytes)
				if received = p.end(); err == nil && received == a.order.CarriedBytes {
					close(a.carried)
				}
				return err
			}),
			onSignal(event, messageSignal, func(m message) error {
				if said[m.ID] {
					return nil
				}
				said[m.ID] = true
				reply := answer{ID: m.ID}
				if err := a.pool.Say(a.id, m.Text); err != nil {
					reply.Error = errors.Unwrap(err).Error()
				}
				return send(ctx, a.channel, reportSignal, report{Answer: reply})
			}))
		return failure == nil
	})
	return cmp.Or(failure, err, errUnwanted)
}
