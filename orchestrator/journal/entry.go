package journal

import (
	"encoding/json"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
)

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
