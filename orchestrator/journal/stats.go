package journal

import (
	"encoding/json"
	"fmt"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/stats"
)

// Stats reports on the repository with this ID or, with 0, on all, and lists
// the last days up to now.
func (j Journal) Stats(repo int64, days int, now time.Time) (stats.Report, error) {
	dates := stats.Dates(now, days)
	var tallies []stats.Tally
	err := j.Read(func(s *ledger.Snapshot) error {
		stored := &storedStats{Snapshot: s}
		for _, day := range append([]string{""}, dates...) {
			prefix := tallyPrefix(day)
			if repo != 0 {
				prefix += indexPrefix(repo)
			}
			for _, value := range s.Rows(tallyTable, prefix) {
				tallies = append(tallies, decodeStat[stats.Tally](stored, value))
			}
		}
		return stored.err
	})
	return stats.Sum(tallies, dates), err
}

// storedStats is the stats.Store in a ledger.
type storedStats struct {
	*ledger.Snapshot
	err error
}

func (s *storedStats) Trail(signal string) stats.Trail {
	return decodeStat[stats.Trail](s, s.Row(trailTable, signal))
}

func (s *storedStats) Tally(g stats.Group) stats.Tally {
	return decodeStat[stats.Tally](s, s.Row(tallyTable, tallyKey(g)))
}

func decodeStat[T stats.Trail | stats.Tally](s *storedStats, value []byte) (row T) {
	if value == nil {
		return row
	}
	if err := json.Unmarshal(value, &row); err != nil {
		s.err = fmt.Errorf("reading the ledger's statistics: %w", err)
	}
	return row
}
