package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.temporal.io/sdk/client"

	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
	"sentinel/internal/folder"
)

// wire hands each report to a daemon twice, as a repeated call would, and counts
// what a history would hold.
type wire struct {
	client.Client
	daemon           *remote
	notices          []verdict.Notice
	signals, largest int
}

func (w *wire) SignalWorkflow(_ context.Context, _, _, _ string, value any) error {
	size := len(must(json.Marshal(value)))
	w.signals, w.largest = w.signals+1, max(w.largest, size)
	check(w.daemon.store(value.(report)))
	return w.daemon.store(value.(report))
}

// reportOn runs work while a reporter watches, and returns the daemon's log.
func reportOn(t *testing.T, work func(r *reporter, log *os.File)) (*wire, string) {
	w := &wire{}
	w.daemon = &remote{Executor: &Executor{}, dir: record.Dir(t.TempDir()), notify: func(n verdict.Notice) { w.notices = append(w.notices, n) }}
	r := newReporter(channel{service: service{Client: w}}, record.Dir(t.TempDir()), "ash")
	log := must(os.Create(r.dir.Log()))
	defer log.Close()
	ended := make(chan struct{})
	go func() {
		work(r, log)
		close(ended)
	}()
	check(r.keepUp(t.Context(), ended))
	return w, string(must(os.ReadFile(w.daemon.dir.Log())))
}

func TestALongRunFitsOneHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const seconds = 24 * 3600
		w, log := reportOn(t, func(r *reporter, log *os.File) {
			for n := range seconds / 2 {
				fmt.Fprintln(log, n)
				time.Sleep(2 * time.Second)
			}
			check(r.dir.Spend(1.25))
		})
		// Temporal warns at 10,240 events, and a signal makes four.
		if w.signals*4 > 10240 || strings.Count(log, "\n") != 1+seconds/2 || w.daemon.dir.Spent() != 1.25 {
			t.Errorf("%d signals carried %d lines and $%v", w.signals, strings.Count(log, "\n"), w.daemon.dir.Spent())
		}
	})
}

func TestASilentRunSendsOnlyItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := reportOn(t, func(*reporter, *os.File) { time.Sleep(time.Hour) })
		if w.signals != 1 || w.daemon.placement() != "ash" {
			t.Errorf("%d signals, on %q", w.signals, w.daemon.placement())
		}
	})
}

func TestAFloodKeepsBothEndsOfTheLog(t *testing.T) {
	for _, size := range []int{pieceBytes, liveLogBytes, liveLogBytes + logTailBytes - 20, 2 * maxLogBytes} {
		synctest.Test(t, func(t *testing.T) {
			const notices = 600
			w, log := reportOn(t, func(r *reporter, log *os.File) {
				fmt.Fprint(log, "first", strings.Repeat("x", size), "last")
				for range notices {
					r.notice(verdict.Notice{Kind: verdict.Denied, Text: strings.Repeat("<", 2500)})
				}
			})
			if !strings.HasPrefix(log, "On worker ash.\nfirst") || !strings.HasSuffix(log, "last") || len(log) > maxLogBytes {
				t.Errorf("%d: a log of %d bytes, from %.30q to %q", size, len(log), log, log[len(log)-10:])
			}
			if cut := strings.Contains(log, "KB are left out"); cut != (size > maxLogBytes) || !cut && len(log) < size {
				t.Errorf("%d: cut is %v, at %d bytes", size, cut, len(log))
			}
			if len(w.notices) != 1+notices || len(w.daemon.dir.Notices(0)) != 1+notices || w.largest > 2e6 {
				t.Errorf("%d: %d notices, and a payload of %d bytes", size, len(w.notices), w.largest)
			}
		})
	}
}

func TestABundlePastTheLimitIsNotStored(t *testing.T) {
	daemon := &remote{dir: record.Dir(t.TempDir())}
	for _, at := range []int64{-1, maxResultBytes, 1<<63 - 1} {
		if err := daemon.store(report{Bundle: piece{At: at, Data: []byte("x")}}); err == nil || folder.Size(daemon.dir.Bundle()) > 0 {
			t.Errorf("a piece at %d: %v", at, err)
		}
	}
}
