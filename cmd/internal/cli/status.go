package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/screen"
	"sentinel/internal/timer"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/statedir"
)

type statusOptions struct {
	json, all, watch bool
	limit            int
	at               string
}

// How many signals are listed without --limit or --all.
const (
	tableLimit = 20
	jsonLimit  = 2500
)

const watchInterval = time.Second

func (a *app) statusCommand() *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is running, waiting and finished, and what it costs",
		Long: fmt.Sprintf(`Show what is running, waiting and finished, and what it costs.

The table has every running signal, the first %d of each waiting state and the last
%[1]d to end. JSON has every open signal and the last %d others.`, tableLimit, jsonLimit),
		Example: `  sentinel status --watch
  sentinel status --at 2h
  sentinel status --json | jq '.signals[] | select(.state == "failed")'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.status(cmd.Context(), o) },
	}
	jsonFlag(cmd, &o.json)
	limitFlags(cmd, &o.limit, &o.all, "list `N` signals of each kind")
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "keep showing it as it changes")
	cmd.Flags().StringVar(&o.at, "at", "", "replay to an earlier `TIME`: "+timeForms)
	cmd.MarkFlagsMutuallyExclusive("at", "watch")
	return cmd
}

func (o statusOptions) query(repo int64, now time.Time) (q control.Query, err error) {
	switch q.Repo = repo; {
	case o.all:
		q.Closed = -1
	case o.json:
		q.Closed = cmp.Or(o.limit, jsonLimit)
	default:
		q.Closed = cmp.Or(o.limit, tableLimit)
		q.Open = q.Closed
	}
	if o.at != "" {
		q.At, err = parseTime(o.at, now)
	}
	return q, err
}

func (a *app) status(ctx context.Context, o statusOptions) error {
	dir, repo, err := a.scope(ctx)
	if err != nil {
		return err
	}
	q, err := o.query(repo, a.now())
	if err != nil {
		return err
	}
	if !o.watch && q.At.IsZero() {
		debug.SetGCPercent(-1) // nearly all that one answer allocates is live until the exit
	}
	full := o.watch && !o.json && screen.Of(a.out).Redraws
	if full {
		defer screen.Of(a.out).Full()()
	}
	for shown := []byte(nil); ; {
		doc, err := overview(ctx, dir, q)
		switch {
		case o.watch && ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		case !full && bytes.Equal(doc, shown):
		case o.json:
			err = errors.Join(a.printLines(doc), a.printLines([]byte{'\n'}))
		default:
			err = a.draw(doc, q.Open, full)
		}
		if shown = doc; err != nil || !o.watch || timer.Sleep(ctx, watchInterval) != nil {
			return err
		}
	}
}

func overview(ctx context.Context, dir statedir.Dir, q control.Query) ([]byte, error) {
	doc, err := control.Status.Call(ctx, dir, q)
	if errors.Is(err, control.ErrNoLedger) {
		return json.Marshal(control.Blank())
	}
	return doc, err
}

func (a *app) draw(doc []byte, limit int, full bool) error {
	b := board{now: a.now(), limit: limit}
	if err := json.Unmarshal(doc, &b.Overview); err != nil {
		return err
	}
	if out := screen.Of(a.out); full {
		out.Frame(b.draw)
	} else {
		b.draw(out)
	}
	return nil
}
