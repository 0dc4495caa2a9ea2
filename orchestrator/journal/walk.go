package journal

import (
	"strings"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/status"
)

// Walk visits cards in List's order until visit returns false. It begins at a
// place that an earlier walk gave to visit or, with "", at the first card.
func (j Journal) Walk(from string, now time.Time, visit func(place string, card status.Card) bool) error {
	return j.Read(func(s *ledger.Snapshot) error {
		g, err := loadGlobal(s)
		if err != nil {
			return err
		}
		read, tables := status.CardReader(g, now), []string{deskTable, shelfTable}
		table, first, _ := strings.Cut(from, "/")
		if table == shelfTable {
			tables = tables[1:]
		}
		for _, table := range tables {
			for key, stored := range s.RowsFrom(table, first) {
				card, err := read(stored)
				if err != nil || !visit(table+"/"+key, card) {
					return err
				}
			}
			first = ""
		}
		return nil
	})
}
