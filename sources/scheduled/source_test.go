package scheduled

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/sourcetest"
)

const day = 24 * time.Hour

// world runs on a fake clock, which starts at midnight on 1 January 2000.
type world struct {
	*testing.T
	ledger sourcetest.Ledger
	file   string
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) { test(&world{t, sourcetest.Ledger{}, filepath.Join(t.TempDir(), "c.json")}) })
}

func (w *world) open(schedule string) *Source {
	sweep := config.Sweep{Name: "deps", Schedule: schedule, Playbook: "general", Task: "Update them."}
	return New(Options{Sweeps: []config.Sweep{sweep}, CacheFile: w.file, Known: w.ledger.Known})
}

func (w *world) want(s *Source, slot string) sources.Trigger {
	w.Helper()
	got := w.ledger.Poll(w, s).Triggers
	if len(got) != 1 || time.Unix(got[0].EventID, 0).UTC().Format("Jan 2 15:04") != slot {
		w.Fatalf("got %+v, want the slot of %s", got, slot)
	}
	w.ledger.Quiet(w, s)
	return got[0]
}

func TestASweepStartsWithItsNextSlot(t *testing.T) {
	inWorld(t, func(w *world) {
		time.Sleep(7 * time.Hour)
		s := w.open("0 6 * * *")
		w.ledger.Quiet(w, s)
		time.Sleep(23 * time.Hour)
		got := w.want(s, "Jan 2 06:00")
		if got.Key != (sources.Key{Source: "scheduled", Name: "deps", Label: "scheduled: general"}) || !got.Yields || got.Body != "Update them." {
			w.Errorf("got %+v", got)
		}
		// The ledger does not record a trigger that yields.
		clear(w.ledger)
		w.ledger.Quiet(w, w.open("0 6 * * *"))
	})
}

func TestOneCatchUpAfterDowntime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ledger.Quiet(w, w.open("0 6 * * *"))
		time.Sleep(9 * day)
		w.want(w.open("0 6 * * *"), "Jan 9 06:00")
		w.file = ""
		w.ledger.Quiet(w, w.open("0 6 * * *"))
		time.Sleep(3 * day)
		w.want(w.open("0 6 * * *"), "Jan 12 06:00")
	})
}

func TestANewScheduleHasNoPast(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ledger.Quiet(w, w.open("@yearly"))
		time.Sleep(9 * day)
		w.ledger.Quiet(w, w.open("@hourly"))
	})
}

func TestSlotsDoNotDependOnTheMachine(t *testing.T) {
	for schedule, slot := range map[string]string{"@every 6h": "Jan 1 18:00", "@daily": "Jan 2 00:00", "CRON_TZ=Asia/Tokyo 0 6 * * *": "Jan 1 21:00"} {
		inWorld(t, func(w *world) {
			time.Sleep(17 * time.Minute)
			s := w.open(schedule)
			if time.Sleep(23 * time.Hour); schedule == "@daily" {
				time.Sleep(time.Hour)
			}
			w.want(s, slot)
		})
	}
	daily, _ := cron.ParseStandard("@daily")
	now := time.Date(2030, 5, 5, 12, 0, 0, 0, time.FixedZone("east", 9*3600))
	if got := lastSlot(daily, now.Add(-9*day), now); !got.Equal(time.Date(2030, 5, 5, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("got %s", got)
	}
}

func TestASlotThatWasNotStoredComesAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.open("@hourly")
		time.Sleep(90 * time.Minute)
		if err := s.Poll(w.Context(), nil, func(sources.Batch) error { return os.ErrClosed }); err == nil {
			w.Fatal("the error was lost")
		}
		w.want(w.open("@hourly"), "Jan 1 01:00")
	})
}

func TestLastSlotAgreesWithAWalk(t *testing.T) {
	start := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, spec := range []string{"*/7 * * * *", "5,6 3 * * 1", "0 0 29 2 *", "CRON_TZ=America/New_York 30 2 * * *"} {
		schedule, _ := cron.ParseStandard(spec)
		var want time.Time
		for now := start; now.Year() < 2029; now = now.Add(97*time.Hour + 61500*time.Millisecond) {
			for next := schedule.Next(later(start, want)); !next.After(now); next = schedule.Next(next) {
				want = next
			}
			if got := lastSlot(schedule, start, now); !got.Equal(want) {
				t.Fatalf("%s at %s: got %s, want %s", spec, now, got, want)
			}
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
