package dashboard

import (
	"context"
	"errors"
	"net/http"
	"time"

	"sentinel/dispatch/runner/record"
	"sentinel/internal/timer"
	"sentinel/orchestrator/status"
)

const (
	// rest makes one update of a burst of events, and is how often a transcript is looked at.
	rest = 200 * time.Millisecond
	// refresh catches what changes with no event, such as the last day's spend.
	refresh = 10 * time.Second
)

// live sends the overview whenever it changes, and what each agent last said.
func (b *Board) live(r *http.Request, out *events) error {
	for ctx := r.Context(); ; {
		changed, now := b.engine.Changed(), time.Now()
		view, err := b.overview(now)
		if err != nil {
			return err
		}
		cost := time.Since(now)
		runs, err := b.liveRuns(view.Running)
		if err != nil {
			return err
		}
		// The browser's clock may differ from this one.
		if err := errors.Join(send(out, "clock", now), send(out, "overview", view)); err != nil {
			return err
		}
		if err := watchAgents(ctx, out, runs, changed); err != nil {
			return err
		}
		// However long the queue, a tab takes at most a twentieth of a core.
		if err := timer.Sleep(ctx, max(rest, 20*cost)); err != nil {
			return err
		}
	}
}

// liveRuns returns the live runs' folders, by signal.
func (b *Board) liveRuns(running section) (map[string]record.Dir, error) {
	runs := map[string]record.Dir{}
	for _, card := range running.Signals {
		sig, err := b.engine.Journal().Signal(status.Card(card).ID())
		if err != nil {
			return nil, err
		}
		if sig.Live != nil {
			runs[sig.ID] = b.engine.Executor().Record(sig.Live.ID)
		}
	}
	return runs, nil
}

// activity is what a live run has last said, and has cost so far.
type activity struct {
	Line    string  `json:"line"`
	CostUSD float64 `json:"cost_usd"`
}

// watchAgents returns when the overview is due again.
func watchAgents(ctx context.Context, out *events, runs map[string]record.Dir, changed <-chan struct{}) error {
	for due := time.After(refresh); ; {
		agents := map[string]activity{}
		for signal, run := range runs {
			agents[signal] = activity{Line: lastLine(run.Log()), CostUSD: run.Spent()}
		}
		if err := send(out, "activity", agents); err != nil {
			return err
		}
		var again <-chan time.Time
		if len(runs) > 0 {
			again = time.After(time.Second)
		}
		select {
		case <-again:
		case <-changed:
			return nil
		case <-due:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
