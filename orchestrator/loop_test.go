package orchestrator

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"

	"sentinel/internal/config"
	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/sources"
)

// bench is a loop on a real ledger, with one labelled issue and scripted workers.
// In a synctest bubble, a deadlock fails the test.
type bench struct {
	*loop
	running context.Context
	stop    context.CancelCauseFunc
	// turns counts how often the core has planned a run.
	turns atomic.Int64
}

func newBench(t *testing.T, mode Mode) *bench {
	file, err := ledger.Open(filepath.Join(t.TempDir(), "ledger.db"), time.Second)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	b := &bench{}
	b.running, b.stop = context.WithCancelCause(t.Context())
	rules := core.Rules{
		Slots: 1, Agent: config.Agent{Harness: config.Command}, Budget: config.Budget{DailyAttempts: 10},
		Repos: map[int64]core.RepoRules{1: {Playbook: func(string) core.Playbook { b.turns.Add(1); return core.Playbook{} }}},
	}
	o := Options{Mode: mode, Log: slog.New(slog.DiscardHandler), Stored: func(core.Event) {}}
	b.loop = newLoop(journal.Journal{Ledger: file}, core.NewState(), rules, o, nil)
	return b
}

// start returns once the workers are at rest, with a function that awaits the loop's end.
func (b *bench) start(perform performer) (ended func() error) {
	b.crew.perform = perform
	labelled := core.Polled{Repo: core.Repository{ID: 1}, Batch: sources.Batch{Triggers: []sources.Trigger{{Key: sources.Key{Issue: 1, Label: "fix"}, EventID: 1}}}}
	done := make(chan struct{})
	go func() {
		b.run(b.running, b.stop, labelled)
		close(done)
	}()
	synctest.Wait()
	return func() error { <-done; return context.Cause(b.running) }
}

func TestDrainEndsWhileAClaimIsOnItsWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, Daemon)
		ended := b.start(func(ctx context.Context, _ *worker, effect core.Effect) error {
			<-ctx.Done()
			return b.submit(b.running, effect.(core.Take).Granted())
		})
		if err := errors.Join(b.drain(t.Context()), ended()); err.Error() != errStopped.Error() {
			t.Fatal(err)
		}
	})
}

func TestDrainLeavesARunThatCannotBeCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, Daemon)
		var stopped atomic.Bool
		b.start(func(ctx context.Context, w *worker, effect core.Effect) error {
			switch effect := effect.(type) {
			case core.Take:
				return b.submit(ctx, effect.Granted())
			case core.Stop:
				stopped.Store(true)
				w.rest()
			default:
				w.setStuck(errors.New("the mirror cannot be written"))
				<-ctx.Done()
			}
			return nil
		})
		if err := b.drain(t.Context()); err != nil {
			t.Fatal(err)
		}
		if synctest.Wait(); b.running.Err() == nil || !stopped.Load() {
			t.Fatalf("the engine has ended: %v; the agent was stopped: %t", b.running.Err(), stopped.Load())
		}
	})
}

// A claim's worker and the next share a key, so the next starts only once the first is gone.
func TestAWorkerThatIsEndingCountsAsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leave := make(chan struct{})
		c := newCrew(func(ctx context.Context, w *worker, _ core.Effect) error {
			w.setStuck(errors.New("the old token is refused"))
			<-leave
			return nil
		}, slog.New(slog.DiscardHandler))
		owed := []core.Effect{core.Take{Signal: "1-fix"}}
		c.reconcile(t.Context(), owed)
		synctest.Wait()
		stuck := c.reconcile(t.Context(), owed)
		c.reconcile(t.Context(), nil)
		ending := c.reconcile(t.Context(), owed)
		close(leave)
		c.dismiss()
		if stuck.busy || stuck.stuck == nil || !ending.busy {
			t.Fatalf("stuck: %+v; ending: %+v", stuck, ending)
		}
	})
}

func TestReadingTheStateCostsNoTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, Daemon)
		ended := b.start(func(ctx context.Context, _ *worker, _ core.Effect) error { <-ctx.Done(); return nil })
		before, seen := b.turns.Load(), 0
		for range 100 {
			if err := b.read(t.Context(), func(s *core.State, _ core.Rules) { seen += len(s.Signals) }); err != nil {
				t.Fatal(err)
			}
		}
		if synctest.Wait(); seen != 100 || b.turns.Load() != before {
			t.Errorf("saw %d signals, and planned %d times", seen, b.turns.Load()-before)
		}
		b.stop(errStopped)
		_ = ended()
	})
}

func TestPollsGoOnWhenTheClockIsSetBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 65*time.Second)
		defer cancel()
		start, polls := time.Now(), 0
		clock := func() time.Time {
			if time.Since(start) > 25*time.Second {
				return time.Now().Add(-time.Hour)
			}
			return time.Now()
		}
		onSchedule(ctx, cron.Every(10*time.Second), clock, func() { polls++ })
		if polls != 6 {
			t.Errorf("%d polls, want 6", polls)
		}
	})
}
