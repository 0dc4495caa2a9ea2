package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"sentinel/dispatch"
	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
	"sentinel/internal/timer"
)

var (
	errCancelled = errors.New("cancelled before it began")
	errAbandoned = errors.New("cancelled; its worker did not answer in time, and any result is discarded")
)

// remote is the daemon's side of one run.
type remote struct {
	*Executor
	channel channel
	id      string
	dir     record.Dir
	notify  func(verdict.Notice)

	cancelled context.Context
	// worker is set once one has taken the run.
	worker atomic.Pointer[string]
	// answers holds, by a message's id, the chan answer of whoever waits for it.
	answers sync.Map
	// stored counts the notices in the folder, and notified those passed on.
	stored, notified int
}

// Run is Pool.Run on a worker.
func (e *Executor) Run(ctx context.Context, id string, prepare func(context.Context) (dispatch.Job, error), notify func(verdict.Notice)) (verdict.Verdict, error) {
	dir, socket, err := e.Open(id)
	if err != nil {
		return e.LaunchFault(err), nil
	}
	r := &remote{Executor: e, id: id, dir: dir, notify: notify}
	// The pool collects what has ended, and what began here before there was a fleet.
	if _, ended := dir.Verdict(); ended || dir.Started() && r.ticket() == "" {
		return e.Pool.Run(ctx, id, prepare, notify)
	}
	lock := dir.Lock()
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, retryPause); err != nil {
		return e.LaunchFault(err), ctx.Err()
	}
	v := r.attend(ctx, socket, prepare)
	if ctx.Err() != nil {
		return verdict.Verdict{}, ctx.Err()
	}
	// On a full disk the verdict still holds, and the caller will record it.
	_ = dir.Finish(v)
	return v, nil
}

func (r *remote) attend(ctx context.Context, socket control.Socket, prepare func(context.Context) (dispatch.Job, error)) verdict.Verdict {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	workflow, fresh, err := r.takeTicket()
	if err != nil {
		return r.LaunchFault(err)
	}
	r.channel = channel{service: r.service, workflow: workflow}
	var cancel context.CancelFunc
	r.cancelled, cancel = context.WithCancel(context.Background())
	defer cancel()
	server, err := socket.Listen(control.Handlers{Follow: func(control.Handoff) {}, Cancel: cancel, Say: r.say})
	if err != nil {
		return r.LaunchFault(err)
	}
	defer server.Close()
	if r.dir.Cancelled() {
		cancel()
	}

	err = r.launch(ctx, fresh, prepare)
	var v verdict.Verdict
	switch {
	case r.cancelled.Err() != nil && !r.dir.Started():
		v = verdict.Verdict{Outcome: verdict.Cancelled, Reason: errCancelled.Error()}
	case err != nil:
		v = r.LaunchFault(err)
	default:
		r.recall()
		defer context.AfterFunc(r.cancelled, func() { r.cancel(ctx, stop) })()
		var completed bool
		if v, completed = r.follow(ctx); completed {
			return v
		}
	}
	r.terminate(ctx, v.Reason)
	return v
}

// cancel asks the worker to end the run, and stops waiting for one that cannot.
func (r *remote) cancel(ctx context.Context, stop context.CancelCauseFunc) {
	if r.placement() == "" {
		stop(errCancelled)
		return
	}
	go func() {
		_ = persist(ctx, func() error { return r.service.CancelWorkflow(ctx, r.channel.workflow, "") })
	}()
	if timer.Sleep(ctx, lease(r.speed)+askLimit) == nil {
		stop(errAbandoned)
	}
}

// terminate closes a workflow whose result is no longer wanted, upon which its
// worker stops the agent. It does nothing when only the daemon is stopping.
func (r *remote) terminate(ctx context.Context, reason string) {
	if ctx.Err() != nil && r.cancelled.Err() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), askLimit)
	defer cancel()
	_ = r.service.TerminateWorkflow(ctx, r.channel.workflow, "", reason) // it may have ended, or never have begun
}

// placement returns the run's worker, or "".
func (r *remote) placement() string {
	if worker := r.worker.Load(); worker != nil {
		return *worker
	}
	return ""
}

// say returns what the worker's runner made of a message.
func (r *remote) say(text string) error {
	const maxMessageBytes = 64 << 10
	worker := r.placement()
	switch {
	case worker == "":
		return errors.New("no worker has taken the run yet")
	case len(text) > maxMessageBytes:
		return fmt.Errorf("the message is over %d KB; shorten it", maxMessageBytes>>10)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*retryPause) // the socket's client waits for ten seconds
	defer cancel()
	m, answered := message{ID: uuid.NewString(), Text: r.secrets.String(text)}, make(chan answer, 1)
	r.answers.Store(m.ID, answered)
	defer r.answers.Delete(m.ID)
	if err := send(ctx, r.channel, messageSignal, m); err != nil {
		return fmt.Errorf("the message did not reach Temporal: %w", err)
	}
	select {
	case a := <-answered:
		if a.Error != "" {
			return errors.New(a.Error)
		}
		return nil
	case <-ctx.Done():
		return fmt.Errorf("worker %s has not answered; if it is alive, the agent will still get the message", worker)
	}
}
