package journal

import (
	"iter"
	"strings"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

// Selection says which signals to list. The open ones always are.
type Selection struct {
	// Repo is a repository's ID, or 0 for all.
	Repo int64
	// Closed is how many of the others, the last to change first. A negative
	// number means all.
	Closed int
}

// Listing is a selection of signals at one instant.
type Listing struct {
	Seq    uint64
	Global core.Global
	// Open is oldest first, and Closed has the last to change first.
	Open, Closed []Listed
	// More is set when closed signals were left out.
	More bool
}

// Listed is one signal of a Listing.
type Listed struct {
	// Born is the number of its first event.
	Born uint64
	status.Card
}

// List decodes almost nothing, and so stays quick with thousands of signals.
func (j Journal) List(sel Selection, now time.Time) (l Listing, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		if l.Global, err = loadGlobal(s); err != nil {
			return err
		}
		l.Seq = s.Last()
		return l.fill(sel, now, s.Rows(deskTable, ""), shelf(s, sel.Repo))
	})
	return l, err
}

func (l *Listing) fill(sel Selection, now time.Time, desk, shelf iter.Seq2[string, []byte]) error {
	read := status.CardReader(l.Global, now)
	listed := func(key string, stored []byte) (Listed, error) {
		card, err := read(stored)
		return Listed{Born: lastNumber(key), Card: card}, err
	}
	for key, stored := range desk {
		one, err := listed(key, stored)
		if err != nil {
			return err
		}
		if sel.Repo == 0 || one.RepoID() == sel.Repo {
			l.Open = append(l.Open, one)
		}
	}
	for key, stored := range shelf {
		if l.More = len(l.Closed) == sel.Closed; l.More {
			break
		}
		one, err := listed(key, stored)
		if err != nil {
			return err
		}
		l.Closed = append(l.Closed, one)
	}
	return nil
}

// shelf yields the stored cards of a repository's closed signals or, with 0, of all.
func shelf(s *ledger.Snapshot, repo int64) iter.Seq2[string, []byte] {
	if repo == 0 {
		return s.Rows(shelfTable, "")
	}
	return func(yield func(string, []byte) bool) {
		prefix := indexPrefix(repo)
		for key := range s.Rows(indexTable, prefix) {
			key = strings.TrimPrefix(key, prefix)
			if !yield(key, s.Row(shelfTable, key)) {
				return
			}
		}
	}
}
