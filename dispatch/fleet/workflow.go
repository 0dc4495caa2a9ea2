package fleet

import (
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"sentinel/dispatch/verdict"
)

// runLimit is only there because Temporal wants one. The runner keeps the deadlines.
const runLimit = 7 * 24 * time.Hour

// attemptWorkflow has a worker carry out an order, once. It takes the order as
// it is, so that its replay never depends on the order's shape.
func attemptWorkflow(ctx workflow.Context, order converter.RawValue, lease time.Duration) (verdict.Outcome, error) {
	// Signals are read from the history. Left here, they would fill the memory.
	for _, name := range []string{reportSignal, messageSignal, commitsSignal} {
		workflow.Go(ctx, func(ctx workflow.Context) {
			for signals, open := workflow.GetSignalChannel(ctx, name), true; open; {
				open = signals.Receive(ctx, nil)
			}
		})
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: runLimit,
		HeartbeatTimeout:    lease,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
		// A cancelled run still has a verdict, and a cost.
		WaitForCancellation: true,
		// Otherwise whichever worker runs this code would take the run too.
		DisableEagerExecution: true,
	})
	var v verdict.Verdict
	err := workflow.ExecuteActivity(ctx, activityName, order).Get(ctx, &v)
	return v.Outcome, err
}
