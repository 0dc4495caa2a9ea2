package core

import "cmp"

// lane is one repository's queue.
type lane struct {
	queue       []*Signal
	live, slots int
	// turn is when it last got a run, and oldest is its first signal's place among all.
	turn   uint64
	oldest int
}

// fairest returns the lane that goes next: the one with the fewest runs, and
// of those the one that has waited longest.
func fairest(lanes map[int64]*lane) (best *lane) {
	for _, l := range lanes {
		if len(l.queue) == 0 || l.live >= l.slots {
			continue
		}
		if best == nil || cmp.Or(cmp.Compare(l.live, best.live), cmp.Compare(l.turn, best.turn), cmp.Compare(l.oldest, best.oldest)) < 0 {
			best = l
		}
	}
	return best
}
