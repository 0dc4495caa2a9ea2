package fleet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
	"sentinel/internal/folder"
)

const (
	// Each report adds four events to a history that may hold 51,200, so the pause
	// between two grows to this share of the run's age.
	minReportPause, reportShare = 2 * time.Second, 300
	// maxNoticesInReport keeps a report within one payload.
	maxNoticesInReport = 50
	// logTailBytes of the log's limit are kept for its end.
	logTailBytes = pieceBytes
)

// reporter tells the daemon what is new in a run's folder.
type reporter struct {
	channel channel
	dir     record.Dir
	worker  string

	mu      sync.Mutex
	number  int
	notices []verdict.Notice

	cost float64
	// log is what is still to be sent of the log, besides its file from read on.
	log []byte
	// read is a place in the worker's log, and sent in the daemon's.
	read, sent int64
	// final is set once the log has stopped growing.
	final bool
}

func newReporter(c channel, dir record.Dir, worker string) *reporter {
	r := &reporter{channel: c, dir: dir, worker: worker, log: fmt.Appendf(nil, "On worker %s.\n", worker)}
	r.notice(verdict.Notice{Kind: verdict.Placed, Subject: worker})
	return r
}

// notice numbers the runner's notices afresh, among the worker's own.
func (r *reporter) notice(n verdict.Notice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.number++
	n.Number = r.number
	r.notices = append(r.notices, n)
}

// keepUp reports now and then, and once more when the run has ended.
func (r *reporter) keepUp(ctx context.Context, ended <-chan struct{}) error {
	for began := time.Now(); ; {
		if err := r.flush(ctx); err != nil {
			return err
		}
		select {
		case <-time.After(max(minReportPause, time.Since(began)/reportShare)):
		case <-ended:
			return r.finish(ctx)
		}
	}
}

// flush sends nothing if nothing is new.
func (r *reporter) flush(ctx context.Context) error {
	for more := true; more; {
		r.mu.Lock()
		count := min(len(r.notices), maxNoticesInReport)
		news := report{Notices: r.notices[:count], CostUSD: r.dir.Spent()}
		r.notices = r.notices[count:]
		r.mu.Unlock()
		var err error
		if news.Log, err = r.nextLog(); err != nil {
			return err
		}
		if count == 0 && len(news.Log.Data) == 0 && news.CostUSD == r.cost {
			return nil
		}
		if err := send(ctx, r.channel, reportSignal, news); err != nil {
			return err
		}
		r.cost, more = news.CostUSD, count == maxNoticesInReport || len(news.Log.Data) >= pieceBytes
	}
	return nil
}

// liveLogBytes are sent as they are written. The margin is for the worker's own lines.
const liveLogBytes = maxLogBytes - logTailBytes - 4<<10

func (r *reporter) nextLog() (piece, error) {
	p, err := readPiece(r.dir.Log(), r.read)
	if !r.final {
		p.Data = p.Data[:min(int64(len(p.Data)), liveLogBytes-r.read)]
	}
	r.read += int64(len(p.Data))
	p.At, p.Data, r.log = r.sent, append(r.log, p.Data...), nil
	r.sent = p.end()
	return p, err
}

// finish sends the rest, less the middle of a log that is over its limit.
func (r *reporter) finish(ctx context.Context) error {
	if err := r.flush(ctx); err != nil {
		return err
	}
	r.final = true
	if size := folder.Size(r.dir.Log()); size > liveLogBytes+logTailBytes {
		r.log = fmt.Appendf(r.log, "\n%d KB are left out here; worker %s has them in %s.\n", (size-logTailBytes-r.read)>>10, r.worker, r.dir.Log())
		r.read = size - logTailBytes
	}
	return r.flush(ctx)
}

// deliver sends a successful run's bundle, and returns the verdict for the
// daemon. A failed run's work stays here, since it may hold a secret.
func (r *reporter) deliver(ctx context.Context, v verdict.Verdict) (verdict.Verdict, error) {
	if size := folder.Size(r.dir.Bundle()); v.Outcome == verdict.Succeeded && size > maxResultBytes {
		v.Outcome, v.Evidence.Grade = verdict.ChecksFailed, ""
		v.Reason = fmt.Sprintf("the changed files come to %.1f MiB as a bundle, and a fleet carries %d; leave large files as they are", float64(size)/(1<<20), maxResultBytes>>20)
		v.Evidence.Cause = v.Reason
	}
	switch {
	case v.Outcome == verdict.Succeeded:
		return v, eachPiece(r.dir.Bundle(), func(p piece) error { return send(ctx, r.channel, reportSignal, report{Bundle: p}) })
	case v.Commit != "":
		v.Commit, r.log = "", fmt.Appendf(nil, "The work stays on worker %s, in %s.\n", r.worker, r.dir.Bundle())
	}
	return v, r.flush(ctx)
}
