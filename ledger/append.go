package ledger

import (
	"encoding/binary"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// Append stores records and rows in one durable transaction: all, or none.
// The cost is mostly per call, so pass everything that is waiting. The records
// must continue the sequence.
func (l *Ledger) Append(records []Record, rows []Row) error {
	var last uint64
	err := l.guard(func() error {
		return l.db.Update(func(tx *bolt.Tx) error {
			last = lastSeq(tx)
			for _, r := range records {
				if last++; r.Seq != last {
					return fmt.Errorf("event %d is out of sequence: the next is %d", r.Seq, last)
				}
				if err := putRecord(tx, r); err != nil {
					return err
				}
			}
			return putRows(tx, rows)
		})
	})
	if err == nil {
		writeHead(l.path, last)
	}
	return err
}

func putRecord(tx *bolt.Tx, r Record) error {
	events, key := tx.Bucket(eventBucket), seqKey(r.Seq)
	events.FillPercent = 1 // keys only grow, so no page needs room to spare
	if err := events.Put(key, seal(key, r.encode())); err != nil {
		return err
	}
	return tx.Bucket(streamBucket).Put(pairKey(r.Stream, key), nil)
}

func lastSeq(tx *bolt.Tx) uint64 {
	key, _ := tx.Bucket(eventBucket).Cursor().Last()
	if key == nil {
		return 0
	}
	return binary.BigEndian.Uint64(key)
}
