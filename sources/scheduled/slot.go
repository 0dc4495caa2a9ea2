package scheduled

import (
	"time"

	"github.com/robfig/cron/v3"
)

// lastSlot is the latest slot that is later than after and not later than now,
// or the zero time. Every machine gets the same one: a spec without CRON_TZ is
// in UTC, and an interval counts from 1970, not from a start.
func lastSlot(schedule cron.Schedule, after, now time.Time) (slot time.Time) {
	next := schedule.Next
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok {
		seconds := int64(every.Delay / time.Second)
		next = func(t time.Time) time.Time { return time.Unix((t.Unix()/seconds+1)*seconds, 0) }
	}
	// cron only looks ahead, so close in on the slot from both sides.
	for limit := now; limit.After(after); {
		probe := after.Add(limit.Sub(after) / 2).Truncate(time.Second)
		if found := next(probe.UTC()); found.IsZero() || found.After(now) {
			limit = probe
		} else {
			slot, after = found.UTC(), found
		}
	}
	return slot
}
