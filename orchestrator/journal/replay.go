package journal

import (
	"fmt"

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

func (p replay) apply(r ledger.Record) (err error) {
	e, err := decodeEvent(r)
	if err != nil {
		return err
	}
	// Apply trusts its events, and these may come from an edited export.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("event %d (%s) cannot follow the events before it", r.Seq, r.Type)
		}
	}()
	core.Apply(p.State, e)
	p.book.Apply(e)
	return nil
}

func (p replay) rows() ([]ledger.Row, error) {
	var w rowWriter
	w.state(p.Global, p.Signals)
	w.book(p.book)
	return w.sorted()
}
