package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"sentinel/dispatch"
	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

// setStraysAside ends and renames the runs that the ledger has no word of, as
// after a restore. Their IDs will be given out again, and a later round would
// take their results for its own. Retention applies to them as to any other.
func (e *Engine) setStraysAside(ctx context.Context) error {
	entries, err := os.ReadDir(e.Dir.Runs())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		run := entry.Name()
		signal, n := core.SplitRunID(run)
		sig, err := e.journal.Signal(signal)
		if err != nil {
			return err
		}
		if n == 0 || sig != nil && n <= sig.Runs {
			continue
		}
		if err := e.setAside(ctx, run); err != nil {
			return fmt.Errorf("setting aside run %s, which the ledger does not know: %w", run, err)
		}
	}
	return nil
}

func (e *Engine) setAside(ctx context.Context, run string) error {
	dir := e.executor.Record(run)
	if _, ended := dir.Ended(); !ended {
		if err := e.executor.Cancel(run); err != nil {
			return err
		}
		never := func(context.Context) (dispatch.Job, error) { return dispatch.Job{}, context.Canceled }
		if _, err := e.executor.Run(ctx, run, never, func(verdict.Notice) {}); err != nil {
			return err
		}
	}
	aside := fmt.Sprintf("%s.stray.%d", dir, time.Now().UnixMilli())
	e.Log.Warn(fmt.Sprintf("the ledger does not know run %s; its files are kept in %s", run, aside))
	return os.Rename(string(dir), aside)
}
