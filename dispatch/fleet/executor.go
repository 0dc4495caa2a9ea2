package fleet

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/internal/redact"
)

const (
	// pollerAge is twice the length of a worker's poll.
	pollerAge = 2 * time.Minute
	// placementWait is how long a run may wait for a worker before no more are started.
	placementWait = 10 * time.Second
)

// Executor has a fleet carry out the daemon's runs. Each has the folder and the
// socket of a local run, behind which the Executor stands in for the runner; so
// whatever reads, steers, cancels or sweeps runs works as it does on a Pool.
type Executor struct {
	*dispatch.Pool
	service service
	speed   int
	secrets *redact.Redactor
	// waiting holds, by workflow, the time.Time since which a run has waited for a worker.
	waiting sync.Map
}

// NewExecutor uses no network, so that a daemon starts while Temporal is down.
func NewExecutor(cfg config.Config, o dispatch.Options) (dispatch.Executor, error) {
	o.Secrets = append(slices.Clip(o.Secrets), apiKey(o.Environ))
	host, _ := os.Hostname()
	s, err := connect(cfg.Sentinel.Fleet, o.Environ, "daemon on "+host, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	pool, err := dispatch.NewPool(o)
	if err != nil {
		return nil, err
	}
	return &Executor{Pool: pool, service: s, speed: o.Speed, secrets: redact.New(o.Secrets...)}, nil
}

// Ready returns nil if Temporal answers and a worker is asking for runs.
func (e *Executor) Ready(ctx context.Context) error {
	pollers, err := e.service.pollers(ctx)
	if err != nil {
		return err
	}
	polling := slices.ContainsFunc(pollers, func(p *taskqueue.PollerInfo) bool { return time.Since(p.GetLastAccessTime().AsTime()) < pollerAge })
	if !polling || e.backedUp(ctx) {
		return fmt.Errorf("no worker is polling the task queue %q at %s: none is up, or all are full; start one with `sentinel-fleet worker`", e.service.TaskQueue, e.service.Address)
	}
	return nil
}

// backedUp reports whether a run is overdue for a worker. Temporal lists one as
// polling for minutes after it has died or filled up.
func (e *Executor) backedUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	for workflow, since := range e.waiting.Range {
		if time.Since(since.(time.Time)) < placementWait {
			continue
		}
		// One that was handed out, and dropped before its first report, must not
		// hold up the rest until its lease is over.
		run, err := e.service.DescribeWorkflow(ctx, workflow.(string), "")
		if err != nil {
			return true
		}
		if pending := run.RawResponse.GetPendingActivities(); len(pending) == 0 || pending[0].GetState() != enums.PENDING_ACTIVITY_STATE_STARTED {
			return true
		}
		e.waiting.Delete(workflow)
	}
	return false
}

// Close leaves live runs alone.
func (e *Executor) Close() error {
	e.service.Close()
	return e.Pool.Close()
}
