package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/stats"
	"sentinel/orchestrator/status"
)

// The ledger's tables.
const (
	// globalTable has the state that is no signal's, and rowsVersion under versionKey.
	globalTable = "global"
	versionKey  = "version"
	// openTable and closedTable hold the signals, by ID.
	openTable   = "open"
	closedTable = "closed"
	// deskTable has the open signals' cards, oldest first, and shelfTable has
	// the others', the last to change first. indexTable has the shelf's keys
	// under each repository.
	deskTable  = "desk"
	shelfTable = "shelf"
	indexTable = "index"
	// trailTable and tallyTable are the statistics'.
	trailTable = "trail"
	tallyTable = "tally"
)

func tables() []string {
	return []string{globalTable, openTable, closedTable, deskTable, shelfTable, indexTable, trailTable, tallyTable}
}

// lastNumber reads the sixteen hex digits that a key ends in.
func lastNumber(key string) uint64 {
	n, _ := strconv.ParseUint(key[len(key)-16:], 16, 64)
	return n
}

func deskKey(sig *core.Signal) string { return fmt.Sprintf("%016x", sig.Born) }

func shelfKey(sig *core.Signal) string {
	return fmt.Sprintf("%016x", math.MaxUint64-uint64(sig.Updated.UnixNano())) + deskKey(sig)
}

func indexPrefix(repo int64) string { return fmt.Sprintf("%d/", repo) }

func tallyPrefix(day string) string { return day + "/" }

func tallyKey(g stats.Group) string {
	return tallyPrefix(g.Day) + fmt.Sprintf("%d/%q/%q", g.Repo, g.Label, g.Model)
}

// changedRows returns what a commit of the events must change.
func (j Journal) changedRows(state *core.State, events []core.Event) ([]ledger.Row, error) {
	changed := map[string]*core.Signal{}
	for _, e := range events {
		if _, ok := e.Change.(*core.ClockWentBack); ok {
			changed = state.Signals
			break
		}
		if e.Signal != "" {
			changed[e.Signal] = state.Signals[e.Signal]
		}
	}
	var w rowWriter
	err := j.Read(func(s *ledger.Snapshot) error {
		for id := range changed {
			if value := s.Row(closedTable, id); value != nil {
				old, err := decodeSignal(value)
				if err != nil {
					return err
				}
				w.shelve(old, nil)
			}
		}
		stored := &storedStats{Snapshot: s}
		book := stats.NewBook(stored)
		for _, e := range events {
			book.Apply(e)
		}
		for id, trail := range book.Trails {
			w.trail(id, trail)
		}
		w.tallies(book)
		return stored.err
	})
	if err != nil {
		return nil, err
	}
	for _, sig := range changed {
		w.signal(sig)
	}
	w.global(state.Global)
	return w.sorted()
}

// rowWriter collects rows. Of two with one key, the later counts.
type rowWriter struct {
	rows []ledger.Row
	err  error
}

// sorted returns the rows in the order that bbolt inserts in linear time.
func (w *rowWriter) sorted() ([]ledger.Row, error) {
	slices.SortStableFunc(w.rows, func(a, b ledger.Row) int {
		return cmp.Or(strings.Compare(a.Table, b.Table), strings.Compare(a.Key, b.Key))
	})
	return w.rows, w.err
}

func (w *rowWriter) put(table, key string, value []byte) {
	w.rows = append(w.rows, ledger.Row{Table: table, Key: key, Value: value})
}

func (w *rowWriter) checked(value []byte, err error) []byte {
	w.err = errors.Join(w.err, err)
	return value
}

func (w *rowWriter) global(g core.Global) {
	w.put(globalTable, "", w.checked(json.Marshal(g)))
	w.put(globalTable, versionKey, []byte(rowsVersion))
}

func (w *rowWriter) signal(sig *core.Signal) {
	value, card := w.checked(json.Marshal(sig)), w.checked(status.StoreCard(sig))
	if sig.Open() {
		w.put(openTable, sig.ID, value)
		w.put(deskTable, deskKey(sig), card)
		w.put(closedTable, sig.ID, nil)
		return
	}
	w.put(openTable, sig.ID, nil)
	w.put(deskTable, deskKey(sig), nil)
	w.put(closedTable, sig.ID, value)
	w.shelve(sig, card)
}

// shelve stores a closed signal's card or, with none, removes it.
func (w *rowWriter) shelve(sig *core.Signal, card []byte) {
	key := shelfKey(sig)
	w.put(shelfTable, key, card)
	w.put(indexTable, indexPrefix(sig.RepoID)+key, card[:min(len(card), 1)])
}

func (w *rowWriter) trail(id string, trail *stats.Trail) {
	if trail != nil {
		w.put(trailTable, id, w.checked(json.Marshal(trail)))
	}
}

func (w *rowWriter) tallies(b *stats.Book) {
	for group, tally := range b.Tallies {
		w.put(tallyTable, tallyKey(group), w.checked(json.Marshal(tally)))
	}
}
