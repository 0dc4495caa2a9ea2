// Package scheduled turns the slots of cron specs into triggers. Its tasks come
// from the config, so they need no trust check. It must not know GitHub, nor
// what becomes of a trigger.
package scheduled

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/memo"
)

// Name is the Source of its keys.
const Name = "scheduled"

// Options configure a Source.
type Options struct {
	Sweeps []config.Sweep
	// CacheFile says since when each sweep has been configured. Without it, one
	// that has never run waits for its next slot.
	CacheFile string
	// Known gives the EventID last recorded for a key, or 0.
	Known func(sources.Key) int64
}

// Source takes one Poll at a time.
type Source struct {
	Options
	opened time.Time
	file   *memo.File[map[string]mark]
	marks  map[string]mark
}

// mark says that no slot of a schedule up to a Unix time is still due.
type mark struct {
	Schedule string `json:"schedule"`
	Through  int64  `json:"through"`
}

// New reads the cache.
func New(o Options) *Source {
	s := &Source{Options: o, opened: time.Now()}
	s.file, s.marks = memo.Open[map[string]mark](o.CacheFile)
	return s
}

// Poll emits the latest slot of each sweep that has one due. Earlier ones that
// were missed are dropped.
func (s *Source) Poll(_ context.Context, _ []sources.Key, emit func(sources.Batch) error) error {
	before, after := map[string]mark{}, map[string]mark{}
	var due []sources.Trigger
	for _, sweep := range s.Sweeps {
		schedule, err := cron.ParseStandard(sweep.Schedule)
		if err != nil {
			return fmt.Errorf("the schedule of the sweep %s: %w", sweep.Name, err)
		}
		key := sources.Key{Source: Name, Name: sweep.Name, Label: Name + ": " + sweep.Playbook}
		m := s.markOf(sweep, s.Known(key))
		before[sweep.Name] = m
		if slot := lastSlot(schedule, time.Unix(m.Through, 0), time.Now()); !slot.IsZero() {
			m.Through = slot.Unix()
			due = append(due, sources.Trigger{
				Key: key, EventID: slot.Unix(), At: slot, Yields: true, Title: "Scheduled sweep: " + sweep.Name,
				Body: cmp.Or(sweep.Task, "Do what the playbook "+sweep.Playbook+" describes."),
			})
		}
		after[sweep.Name] = m
	}
	defer func() { s.file.Save(s.marks) }()
	if s.marks = before; len(due) > 0 {
		if err := emit(sources.Batch{Triggers: due}); err != nil {
			return err
		}
	}
	s.marks = after
	return nil
}

func (s *Source) markOf(sweep config.Sweep, lastRun int64) mark {
	old, remembered := s.marks[sweep.Name]
	switch {
	case !remembered:
		return mark{sweep.Schedule, cmp.Or(lastRun, s.opened.Unix())}
	case old.Schedule != sweep.Schedule:
		return mark{sweep.Schedule, max(lastRun, s.opened.Unix())}
	}
	return mark{sweep.Schedule, max(lastRun, old.Through)}
}
