package journal

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
)

// Signal returns one signal, or nil.
func (j Journal) Signal(id string) (sig *core.Signal, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		for _, table := range []string{openTable, closedTable} {
			if value := s.Row(table, id); value != nil {
				sig, err = decodeSignal(value)
			}
		}
		return err
	})
	return sig, err
}

// Matching returns the signals whose IDs start with prefix, the open ones first.
func (j Journal) Matching(prefix string) (found []*core.Signal, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		for _, table := range []string{openTable, closedTable} {
			for _, value := range s.Rows(table, prefix) {
				sig, err := decodeSignal(value)
				if err != nil {
					return err
				}
				found = append(found, sig)
			}
		}
		return nil
	})
	return found, err
}

// Recent returns the state with its open signals and up to limit of the newest
// others, and whether there are more.
func (j Journal) Recent(limit int) (state *core.State, more bool, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		if state, err = load(s); err != nil {
			return err
		}
		for _, id := range s.Rows(orderTable, "") {
			if state.Signals[string(id)] != nil {
				continue
			}
			if more = limit == 0; more {
				break
			}
			if state.Signals[string(id)], err = decodeSignal(s.Row(closedTable, string(id))); err != nil {
				return err
			}
			limit--
		}
		return nil
	})
	return state, more, err
}

// Latest stands for the newest event, whatever its number.
const Latest = math.MaxUint64

// History returns a signal's history as it stood at the event numbered upTo.
func (j Journal) History(id string, upTo uint64) (core.History, error) {
	var events []core.Event
	err := j.Read(func(s *ledger.Snapshot) error {
		for r := range s.Stream(id) {
			if r.Seq > upTo {
				break
			}
			e, err := decodeEvent(r)
			if err != nil {
				return err
			}
			events = append(events, e)
		}
		if len(events) == 0 {
			return fmt.Errorf("the ledger has no signal %s", id)
		}
		return nil
	})
	return core.Recall(events), err
}

// Entry is an event as it is shown and exported.
type Entry struct {
	Seq    uint64          `json:"seq"`
	Time   time.Time       `json:"time"`
	Type   string          `json:"type"`
	Signal string          `json:"signal,omitempty"`
	Data   json.RawMessage `json:"data"`
}

// Event decodes the entry.
func (e Entry) Event() (core.Event, error) { return decodeEvent(e.record()) }

func (e Entry) record() ledger.Record {
	return ledger.Record{Seq: e.Seq, Time: e.Time, Type: e.Type, Stream: e.Signal, Data: e.Data}
}

// Entries returns up to limit events after the one numbered after: of one
// signal, or with no ID, of all.
func (j Journal) Entries(id string, after uint64, limit int) (entries []Entry, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		records := s.Records(after)
		if id != "" {
			records = s.Stream(id)
		}
		for r := range records {
			if len(entries) == limit {
				break
			}
			if r.Seq > after {
				entries = append(entries, Entry{Seq: r.Seq, Time: r.Time, Type: r.Type, Signal: r.Stream, Data: r.Data})
			}
		}
		return nil
	})
	return entries, err
}
