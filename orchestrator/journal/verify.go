package journal

import (
	"bytes"
	"encoding/json"
	"fmt"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
)

// Tally counts what a ledger holds.
type Tally struct {
	Events  uint64 `json:"events"`
	Signals int    `json:"signals"`
}

// Verify checks every event, and that replaying them gives the stored state.
func (j Journal) Verify() (tally Tally, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		s.Check()
		state := newReplay()
		if err := state.applyAll(s.Records(0)); err != nil {
			return err
		}
		if tally = (Tally{Events: state.Seq, Signals: len(state.Signals)}); state.Seq == 0 {
			return nil
		}
		return compare(s, state)
	})
	return tally, err
}

func compare(s *ledger.Snapshot, state replay) error {
	const remedy = "rebuild it with `sentinel ledger export` and `sentinel ledger import`"
	surplus := 0
	err := state.rows(func(rows []ledger.Row) error {
		for _, row := range rows {
			// A row that should be absent shows in the count.
			if row.Value == nil {
				continue
			}
			if surplus--; !same(row, s.Row(row.Table, row.Key)) {
				return fmt.Errorf("the stored state (%s %s) is not what the events give; %s", row.Table, row.Key, remedy)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, table := range tables() {
		for range s.Rows(table, "") {
			surplus++
		}
	}
	if surplus > 0 {
		return fmt.Errorf("the stored state has %d rows that no event gives; %s", surplus, remedy)
	}
	return nil
}

// same compares by meaning, since one value has many spellings in JSON.
func same(want ledger.Row, stored []byte) bool {
	switch {
	case bytes.Equal(want.Value, stored):
		return true
	case len(stored) == 0:
		return false
	case want.Table == globalTable:
		return alike[core.Global](stored, want.Value)
	case want.Table == openTable || want.Table == closedTable:
		return alike[core.Signal](stored, want.Value)
	case want.Table == deskTable || want.Table == shelfTable:
		return stored[0] == want.Value[0] && alike[any](stored[1:], want.Value[1:])
	}
	return alike[any](stored, want.Value)
}

func alike[T any](stored, want []byte) bool {
	respell := func(data []byte) []byte {
		var value T
		if json.Unmarshal(data, &value) != nil {
			return data
		}
		again, _ := json.Marshal(value) // it came from JSON
		return again
	}
	return bytes.Equal(respell(stored), respell(want))
}
