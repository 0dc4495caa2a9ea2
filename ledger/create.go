package ledger

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// Create makes a new file with what fill appends. The file appears whole or
// not at all, so an empty one is always damage.
func Create(path string, fill func(*Ledger) error) error {
	draft := path + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	db, err := bolt.Open(draft, 0o600, nil)
	if err != nil {
		return fmt.Errorf("creating %s: %w", path, err)
	}
	defer os.Remove(draft)
	defer os.Remove(headPath(draft))
	err = db.Update(layOut)
	if err == nil {
		err = fill(&Ledger{db: db, path: draft})
	}
	if err := errors.Join(err, db.Close(), os.RemoveAll(headPath(path))); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func layOut(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, eventBucket, streamBucket, rowBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(Format)))
}
