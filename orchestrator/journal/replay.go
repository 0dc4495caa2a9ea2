package journal

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/stats"
)

// replay is all that follows from the events, built from the first one on.
type replay struct {
	*core.State
	book *stats.Book
}

func newReplay() replay { return replay{State: core.NewState(), book: stats.NewBook(nil)} }

func (p replay) applyAll(records iter.Seq[ledger.Record]) error {
	for r := range records {
		e, err := decodeEvent(r)
		if err == nil {
			err = p.apply(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p replay) apply(e core.Event) (err error) {
	// Apply trusts its events, and these may come from an edited export.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("event %d (%s) cannot follow the events before it", e.Seq, e.Change.Type())
		}
	}()
	core.Apply(p.State, e)
	p.book.Apply(e)
	return nil
}

func (p replay) store(l *ledger.Ledger) error {
	return p.rows(func(rows []ledger.Row) error { return l.Append(nil, rows) })
}

// rows gives use every row, a few at a time, since together they outweigh the state.
func (p replay) rows(use func([]ledger.Row) error) error {
	const batch = 50_000
	var w rowWriter
	flush := func() error {
		rows, err := w.sorted()
		if w = (rowWriter{rows: rows[:0]}); err != nil {
			return err
		}
		return use(rows)
	}
	for _, id := range slices.Sorted(maps.Keys(p.Signals)) {
		w.signal(p.Signals[id])
		if w.trail(id, p.book.Trails[id]); len(w.rows) >= batch {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	w.global(p.Global)
	w.tallies(p.book)
	return flush()
}
