package journal

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/status"
)

// lookBack covers the runs that count towards the last day's spend.
const lookBack = 25 * time.Hour

// ListAt is List as it would have been at an earlier time. It replays the
// global events, and the signals that changed shortly before that time or
// since. The others still have the cards that they had then.
func (j Journal) ListAt(sel Selection, at time.Time) (l Listing, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		records, changed, last := toReplay(s, at)
		past := newReplay()
		if err := past.applyAll(slices.Values(records)); err != nil {
			return err
		}
		open := unchanged(s.Rows(deskTable, ""), changed, -1)
		closed := unchanged(shelf(s, sel.Repo), changed, sel.Closed)
		for _, sig := range past.Signals {
			card, err := status.StoreCard(sig)
			switch {
			case err != nil:
				return err
			case sig.Open():
				open[deskKey(sig)] = card
			case sel.Repo == 0 || sig.RepoID == sel.Repo:
				closed[shelfKey(sig)] = card
			}
		}
		l.Seq, l.Global = last, past.Global
		return l.fill(sel, at, inOrder(open), inOrder(closed))
	})
	return l, err
}

// toReplay also returns the signals whose cards will not do, and the last event up to that time.
func toReplay(s *ledger.Snapshot, at time.Time) (records []ledger.Record, changed map[string]bool, last uint64) {
	changed, last = map[string]bool{"": true}, s.LastBy(at)
	for r := range s.Records(min(s.LastBy(at.Add(-lookBack)), last)) {
		changed[r.Stream] = true
	}
	for id := range changed {
		for r := range s.Stream(id) {
			if r.Seq > last {
				break
			}
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b ledger.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	return records, changed, last
}

// unchanged takes one card past a limit, by which to tell that there are more.
func unchanged(cards iter.Seq2[string, []byte], changed map[string]bool, limit int) map[string][]byte {
	kept := map[string][]byte{}
	for key, stored := range cards {
		if limit >= 0 && len(kept) > limit {
			break
		}
		if !changed[status.Card(stored[1:]).ID()] {
			kept[key] = stored
		}
	}
	return kept
}

func inOrder(cards map[string][]byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, key := range slices.Sorted(maps.Keys(cards)) {
			if !yield(key, cards[key]) {
				return
			}
		}
	}
}
