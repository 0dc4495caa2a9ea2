package github

import (
	"context"
	"sync"
	"time"

	"sentinel/internal/timer"
)

// GitHub asks for a second between writes, which also keeps within its 80 a
// minute, and allows 500 an hour.
const (
	writeGap      = time.Second
	writesPerHour = 500
)

// pacer lets writes start in the order in which they asked.
type pacer struct {
	gap, hour time.Duration
	turn      chan struct{}
	starts    []time.Time // of the last writesPerHour writes; guarded by turn

	mu   sync.Mutex
	last time.Time // when a write last started or was answered
}

func newPacer(speed int) *pacer {
	return &pacer{gap: writeGap / time.Duration(speed), hour: time.Hour / time.Duration(speed), turn: make(chan struct{}, 1)}
}

// wait returns when a write may start. It calls ready last and within its
// turn, so that writes held up by a pause do not all leave when it lifts.
func (p *pacer) wait(ctx context.Context, ready func(context.Context) error) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for d := p.delay(); d > 0; d = p.delay() {
		if err := timer.Sleep(ctx, d); err != nil {
			return err
		}
	}
	if err := ready(ctx); err != nil {
		return err
	}
	if len(p.starts) == writesPerHour {
		p.starts = p.starts[1:]
	}
	p.starts = append(p.starts, time.Now())
	p.answered()
	return nil
}

func (p *pacer) delay() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	d := time.Until(p.last.Add(p.gap))
	if len(p.starts) == writesPerHour {
		d = max(d, time.Until(p.starts[0].Add(p.hour)))
	}
	return d
}

// answered restarts the gap, so that it holds at the server whatever the
// network did to the last write.
func (p *pacer) answered() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = time.Now()
}
