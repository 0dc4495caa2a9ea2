package ledger

import (
	"bytes"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Row is a value derived from the records. Storing rows with the records that
// changed them keeps an up-to-date snapshot, so nobody replays to start.
type Row struct {
	Table, Key string
	// Value is nil to delete the row.
	Value []byte
}

func putRows(tx *bolt.Tx, rows []Row) error {
	bucket := tx.Bucket(rowBucket)
	for _, row := range rows {
		key := pairKey(row.Table, []byte(row.Key))
		var err error
		if row.Value == nil {
			err = bucket.Delete(key)
		} else {
			err = bucket.Put(key, seal(key, row.Value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// DropRows deletes every row, so that they can be derived afresh.
func (l *Ledger) DropRows() error {
	return l.guard(func() error {
		return l.db.Update(func(tx *bolt.Tx) error {
			if err := tx.DeleteBucket(rowBucket); err != nil {
				return err
			}
			_, err := tx.CreateBucket(rowBucket)
			return err
		})
	})
}

// Row returns one row's value, or nil.
func (s *Snapshot) Row(table, key string) []byte {
	stored := pairKey(table, []byte(key))
	sealed := s.tx.Bucket(rowBucket).Get(stored)
	if sealed == nil {
		return nil
	}
	value, _ := s.unsealRow(stored, sealed)
	return value
}

// Rows yields, in order, the keys and values of a table's rows whose keys
// start with prefix.
func (s *Snapshot) Rows(table, prefix string) iter.Seq2[string, []byte] {
	return s.rows(table, prefix, prefix)
}

// RowsFrom is Rows for all of a table's keys that do not come before first.
func (s *Snapshot) RowsFrom(table, first string) iter.Seq2[string, []byte] {
	return s.rows(table, first, "")
}

func (s *Snapshot) rows(table, first, prefix string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		cursor, within := s.tx.Bucket(rowBucket).Cursor(), pairKey(table, []byte(prefix))
		for key, sealed := cursor.Seek(pairKey(table, []byte(first))); bytes.HasPrefix(key, within); key, sealed = cursor.Next() {
			value, ok := s.unsealRow(key, sealed)
			if !ok || !yield(string(key[len(table)+1:]), value) {
				return
			}
		}
	}
}

func (s *Snapshot) unsealRow(key, sealed []byte) ([]byte, bool) {
	value, ok := unseal(key, sealed)
	if !ok {
		s.damage = s.ledger.damage("the row %q is altered", bytes.ReplaceAll(key, []byte{0}, []byte{'/'}))
	}
	return value, ok
}
