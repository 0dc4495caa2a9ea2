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
		state := core.NewState()
		for r := range s.Records(0) {
			if err := replay(state, r); err != nil {
				return err
			}
		}
		if tally = (Tally{Events: state.Seq, Signals: len(state.Signals)}); state.Seq == 0 {
			return nil
		}
		return compare(s, state)
	})
	return tally, err
}

func replay(state *core.State, r ledger.Record) (err error) {
	e, err := decodeEvent(r)
	if err != nil {
		return err
	}
	// Apply trusts its events, and these may come from an edited export.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("event %d (%s) cannot follow the events before it", r.Seq, r.Type)
		}
	}()
	core.Apply(state, e)
	return nil
}

func compare(s *ledger.Snapshot, state *core.State) error {
	const remedy = "rebuild it with `sentinel ledger export` and `sentinel ledger import`"
	rows, err := rowsOf(state, state.Signals, 0)
	if err != nil {
		return err
	}
	surplus := 0
	for _, row := range rows {
		if !same(row, s.Row(row.Table, row.Key)) {
			return fmt.Errorf("the stored state (%s %s) is not what the events give; %s", row.Table, row.Key, remedy)
		}
		if row.Value != nil {
			surplus--
		}
	}
	for _, table := range []string{globalTable, openTable, closedTable, orderTable} {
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
	case want.Table == globalTable:
		return respells[core.Global](stored, want.Value)
	case want.Table == orderTable:
		return false
	}
	return respells[core.Signal](stored, want.Value)
}

func respells[T core.Global | core.Signal](stored, want []byte) bool {
	var value T
	if json.Unmarshal(stored, &value) != nil {
		return false
	}
	again, err := json.Marshal(value)
	return err == nil && bytes.Equal(again, want)
}
