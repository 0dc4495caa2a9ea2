package journal

import (
	"errors"
	"fmt"
	"time"

	"sentinel/ledger"
)

// rowsVersion names what this program derives from events. It ends in a digest
// of the fixture's rows, which a test keeps true. Raise the number before it for
// a change that the fixture does not show.
const rowsVersion = "1-de622bef"

// ErrOtherRows is the answer to reading a ledger whose rows another version of
// sentinel derived. Open mends that.
var ErrOtherRows = errors.New("the ledger was written by another version of sentinel")

// Open is ledger.Open, and then derives the rows afresh unless this version did.
func Open(path string, patience time.Duration) (Journal, error) {
	l, err := ledger.Open(path, patience)
	if err != nil {
		return Journal{}, err
	}
	j := Journal{l}
	if err = j.Read(checkRows); errors.Is(err, ErrOtherRows) {
		if err = j.rebuild(); err != nil {
			err = fmt.Errorf("bringing %s up to date: %w", path, err)
		}
	}
	return j.closedOn(err)
}

// OpenReadOnly is ledger.OpenReadOnly, or ErrOtherRows.
func OpenReadOnly(path string, patience time.Duration) (Journal, error) {
	l, err := ledger.OpenReadOnly(path, patience)
	if err != nil {
		return Journal{}, err
	}
	return Journal{l}.closedOn(l.Read(checkRows))
}

func (j Journal) closedOn(err error) (Journal, error) {
	if err != nil {
		return Journal{}, errors.Join(err, j.Close())
	}
	return j, nil
}

func checkRows(s *ledger.Snapshot) error {
	if s.Last() > 0 && string(s.Row(globalTable, versionKey)) != rowsVersion {
		return ErrOtherRows
	}
	return nil
}

// rebuild changes nothing unless every event can be replayed. The version is
// stored last, so a rebuild that is cut short begins again.
func (j Journal) rebuild() error {
	state := newReplay()
	if err := j.Read(func(s *ledger.Snapshot) error { return state.applyAll(s.Records(0)) }); err != nil {
		return err
	}
	if err := j.DropRows(); err != nil {
		return err
	}
	return state.store(j.Ledger)
}
