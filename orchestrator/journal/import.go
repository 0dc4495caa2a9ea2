package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/pretty"

	"sentinel/ledger"
)

// Header is the first line of an export. Each line after it is an Entry.
type Header struct {
	Format int `json:"sentinel_ledger"`
	// Events is how many follow, so that a cut export shows.
	Events uint64 `json:"events"`
}

const importBatch = 10_000

// Import builds a ledger at path from an export, whole or not at all.
func Import(path string, export io.Reader) (tally Tally, err error) {
	lines := json.NewDecoder(export)
	var header Header
	if err := lines.Decode(&header); err != nil || header.Format < 1 {
		return tally, errors.New("it is not the output of `sentinel ledger export`")
	}
	if header.Format > ledger.Format {
		return tally, fmt.Errorf("it is in format %d, and this sentinel reads up to format %d; upgrade sentinel", header.Format, ledger.Format)
	}
	err = ledger.Create(path, func(l *ledger.Ledger) error {
		state := newReplay()
		var records []ledger.Record
		for lines.More() {
			var entry Entry
			if err := lines.Decode(&entry); err != nil {
				return fmt.Errorf("line %d: %w", state.Seq+2, err)
			}
			// An export that was reformatted must still give one line an event.
			entry.Data = pretty.Ugly(entry.Data)
			e, err := entry.Event()
			if err == nil {
				err = state.apply(e)
			}
			if err != nil {
				return err
			}
			if records = append(records, entry.record()); len(records) == importBatch {
				if err := l.Append(records, nil); err != nil {
					return err
				}
				records = records[:0]
			}
		}
		if tally = (Tally{Events: state.Seq, Signals: len(state.Signals)}); tally.Events != header.Events {
			return fmt.Errorf("it ends at event %d of %d", tally.Events, header.Events)
		}
		if err := l.Append(records, nil); err != nil {
			return err
		}
		return state.store(l)
	})
	return tally, err
}
