package dashboard

import (
	"context"
	"errors"
	"net/http"
	"time"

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
		logs, err := b.liveLogs(view.Running)
		if err != nil {
			return err
		}
		// The browser's clock may differ from this one.
		if err := errors.Join(send(out, "clock", now), send(out, "overview", view)); err != nil {
			return err
		}
		if err := watchAgents(ctx, out, logs, changed); err != nil {
			return err
		}
		// However long the queue, a tab takes at most a twentieth of a core.
		if err := sleep(ctx, max(rest, 20*cost)); err != nil {
			return err
		}
	}
}

// liveLogs returns the paths of the live runs' transcripts, by signal.
func (b *Board) liveLogs(running section) (map[string]string, error) {
	logs := map[string]string{}
	for _, card := range running.Signals {
		sig, err := b.engine.Journal().Signal(status.Card(card).ID())
		if err != nil {
			return nil, err
		}
		if sig.Live != nil {
			logs[sig.ID] = b.engine.Executor().LogPath(sig.Live.ID)
		}
	}
	return logs, nil
}

// watchAgents returns when the overview is due again.
func watchAgents(ctx context.Context, out *events, logs map[string]string, changed <-chan struct{}) error {
	for due := time.After(refresh); ; {
		lines := map[string]string{}
		for signal, path := range logs {
			lines[signal] = lastLine(path)
		}
		if err := send(out, "activity", lines); err != nil {
			return err
		}
		var again <-chan time.Time
		if len(logs) > 0 {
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

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
