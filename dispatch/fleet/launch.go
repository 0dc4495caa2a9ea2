package fleet

import (
	"context"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/google/uuid"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"sentinel/dispatch"
	"sentinel/dispatch/runner/record"
)

// ticket returns the id of the run's workflow, if it has been given one.
func (r *remote) ticket() string {
	id, _ := os.ReadFile(r.ticketFile())
	return string(id)
}

func (r *remote) ticketFile() string { return filepath.Join(string(r.dir), "workflow") }

// takeTicket names the workflow, durably, before it exists. The name is more
// than the run's id, which another ledger in the same namespace would also use.
func (r *remote) takeTicket() (workflow string, fresh bool, err error) {
	if workflow = r.ticket(); workflow != "" {
		return workflow, false, nil
	}
	workflow = r.id + "." + uuid.NewString()[:8]
	return workflow, true, renameio.WriteFile(r.ticketFile(), []byte(workflow), 0o600, renameio.WithTempDir(string(r.dir)))
}

// carriedFile holds the commits that the origin lacks, on either machine.
func carriedFile(dir record.Dir) string { return filepath.Join(string(dir), "carried.pack") }

// launch does whatever part of starting the workflow no daemon has done yet.
func (r *remote) launch(ctx context.Context, fresh bool, prepare func(context.Context) (dispatch.Job, error)) (err error) {
	if r.dir.Started() {
		return nil
	}
	if err := r.cancelled.Err(); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(r.cancelled, stop)()
	if !fresh {
		err = persist(ctx, func() error {
			_, err := r.service.DescribeWorkflow(ctx, r.channel.workflow, "")
			return err
		})
	}
	if fresh || gone(err) {
		err = r.start(ctx, prepare)
	}
	if err != nil {
		return err
	}
	// If the workflow has ended meanwhile, its history says why.
	if err := eachPiece(carriedFile(r.dir), func(p piece) error { return send(ctx, r.channel, commitsSignal, p) }); err != nil && !gone(err) {
		return err
	}
	if err := r.dir.Start(); err != nil {
		return err
	}
	return os.RemoveAll(carriedFile(r.dir))
}

func (r *remote) start(ctx context.Context, prepare func(context.Context) (dispatch.Job, error)) error {
	job, err := prepare(ctx)
	if err != nil {
		return err
	}
	from, err := findSource(ctx, job)
	if err != nil {
		return err
	}
	job.Origin = from.origin
	o := order{Job: portable(job, r.secrets), Speed: r.speed, Needs: from.needs}
	if o.CarriedBytes, err = from.pack(ctx, job.Mirror, carriedFile(r.dir)); err != nil {
		return err
	}
	if err := o.check(r.secrets); err != nil {
		return err
	}
	// A repeated call joins the first one's workflow, even if that has ended.
	options := client.StartWorkflowOptions{
		ID: r.channel.workflow, TaskQueue: r.service.TaskQueue,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}
	return persist(ctx, func() error {
		_, err := r.service.ExecuteWorkflow(ctx, options, workflowName, o, lease(r.speed))
		return err
	})
}
