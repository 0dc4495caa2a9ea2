package journal

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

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

// appendLine writes what encoding an Entry would, without parsing its data again.
func appendLine(line []byte, r ledger.Record) []byte {
	line = strconv.AppendUint(append(line, `{"seq":`...), r.Seq, 10)
	line = r.Time.AppendFormat(append(line, `,"time":"`...), time.RFC3339Nano)
	line = gjson.AppendJSONString(append(line, `","type":`...), r.Type)
	if r.Stream != "" {
		line = gjson.AppendJSONString(append(line, `,"signal":`...), r.Stream)
	}
	return append(append(append(line, `,"data":`...), r.Data...), "}\n"...)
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
