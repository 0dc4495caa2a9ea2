package journal

import (
	"fmt"
	"math"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

// Signal returns one signal, or nil.
func (j Journal) Signal(id string) (sig *core.Signal, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		sig, err = loadSignal(s, id)
		return err
	})
	return sig, err
}

func loadSignal(s *ledger.Snapshot, id string) (*core.Signal, error) {
	if value := signalRow(s, id); value != nil {
		return decodeSignal(value)
	}
	return nil, nil
}

func signalRow(s *ledger.Snapshot, id string) []byte {
	if value := s.Row(closedTable, id); value != nil {
		return value
	}
	return s.Row(openTable, id)
}

// Matching returns the signals whose IDs start with prefix, the open ones first.
func (j Journal) Matching(prefix string) ([]*core.Signal, error) {
	return j.FirstMatching(prefix, math.MaxInt)
}

// FirstMatching is Matching, up to a limit.
func (j Journal) FirstMatching(prefix string, limit int) (found []*core.Signal, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		for _, table := range []string{openTable, closedTable} {
			for _, value := range s.Rows(table, prefix) {
				if len(found) == limit {
					return nil
				}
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

// LoadAll returns the state with every signal, and so grows with history.
func (j Journal) LoadAll() (state *core.State, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		if state, err = load(s); err != nil {
			return err
		}
		for id, value := range s.Rows(closedTable, "") {
			if state.Signals[id], err = decodeSignal(value); err != nil {
				return err
			}
		}
		return nil
	})
	return state, err
}

// Global returns the state that belongs to no signal, and the last event's number.
func (j Journal) Global() (g core.Global, seq uint64, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		seq = s.Last()
		g, err = loadGlobal(s)
		return err
	})
	return g, seq, err
}

// Latest stands for the newest event, whatever its number.
const Latest = math.MaxUint64

// History returns a signal's history as it stood at the event numbered upTo.
func (j Journal) History(id string, upTo uint64) (core.History, error) {
	var events []core.Event
	err := j.Read(func(s *ledger.Snapshot) (err error) {
		events, err = eventsOf(s, id, upTo)
		return err
	})
	return core.Recall(events), err
}

// Story returns a signal with its timeline, runs and evidence.
func (j Journal) Story(id string, now time.Time) (story status.Story, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		events, err := eventsOf(s, id, Latest)
		if err != nil {
			return err
		}
		sig, err := loadSignal(s, id)
		if err != nil {
			return err
		}
		g, err := loadGlobal(s)
		story = status.Tell(sig, events, g, now)
		return err
	})
	return story, err
}

func eventsOf(s *ledger.Snapshot, id string, upTo uint64) (events []core.Event, _ error) {
	for r := range s.Stream(id) {
		if r.Seq > upTo {
			break
		}
		e, err := decodeEvent(r)
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	if len(events) == 0 {
		return nil, fmt.Errorf("the ledger has no signal %s", id)
	}
	return events, nil
}
