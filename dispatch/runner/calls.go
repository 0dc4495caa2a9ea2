package runner

import (
	"context"
	"errors"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

var errOverBudget = errors.New("the agent spent its budget")

// callWatcher follows the model calls of one turn, whoever in the sandbox makes them.
type callWatcher struct {
	run *run
	// over is closed when the turn is, and stop makes it so.
	over <-chan struct{}
	stop context.CancelCauseFunc
	// calls is nil for a harness that does not follow them.
	calls chan harness.Call
}

func (w callWatcher) Admit(ctx context.Context) error {
	if w.run.overBudget() {
		w.stop(errOverBudget)
		// A refusal now would look to the agent like a failure of the API.
		<-ctx.Done()
		return errOverBudget
	}
	if w.calls == nil {
		return nil
	}
	admitted := make(chan struct{})
	w.tell(harness.Call{Admit: admitted})
	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w callWatcher) Used(model string, tokens verdict.Tokens) {
	w.run.use(model, tokens)
	w.tell(harness.Call{})
}

func (w callWatcher) Failed(f modelproxy.Failure) { w.tell(harness.Call{Failure: &f}) }

func (w callWatcher) Beat() { w.run.watchdog.beat() }

func (w callWatcher) tell(call harness.Call) {
	if w.calls != nil {
		select {
		case w.calls <- call:
		case <-w.over:
		}
	}
}
