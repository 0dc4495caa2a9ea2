package ledger

import (
	"bytes"
	"iter"
	"sort"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Snapshot is the ledger at one instant. Its reads end early at damage, which
// Read then returns.
type Snapshot struct {
	ledger *Ledger
	tx     *bolt.Tx
	damage error
}

// Read calls use with a snapshot, which is valid only during the call. Freed
// pages are not reused meanwhile, so never wait for a client inside it.
func (l *Ledger) Read(use func(*Snapshot) error) error {
	return l.view(func(tx *bolt.Tx) error {
		s := &Snapshot{ledger: l, tx: tx}
		err := use(s)
		if s.damage != nil {
			return s.damage
		}
		return err
	})
}

// Last returns the Seq of the newest record, or 0.
func (s *Snapshot) Last() uint64 { return lastSeq(s.tx) }

// Records yields the records that follow the one numbered after.
func (s *Snapshot) Records(after uint64) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		cursor, want := s.tx.Bucket(eventBucket).Cursor(), after+1
		for key, value := cursor.Seek(seqKey(want)); key != nil; key, value = cursor.Next() {
			r, ok := decodeRecord(key, value)
			if !ok || r.Seq != want {
				s.damage = s.ledger.damage("event %d is altered or missing", want)
				return
			}
			if !yield(r) {
				return
			}
			want++
		}
	}
}

// LastBy returns the Seq of the record that was the newest at a time, or 0. If
// the clock was set back across that time, there are several, and it gives one.
func (s *Snapshot) LastBy(at time.Time) uint64 {
	return uint64(sort.Search(int(s.Last()), func(after int) bool {
		for r := range s.Records(uint64(after)) {
			return r.Time.After(at)
		}
		return true
	}))
}

// Stream yields one stream's records, oldest first.
func (s *Snapshot) Stream(name string) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		events, prefix := s.tx.Bucket(eventBucket), pairKey(name, nil)
		cursor := s.tx.Bucket(streamBucket).Cursor()
		for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
			r, ok := decodeRecord(key[len(prefix):], events.Get(key[len(prefix):]))
			if !ok || r.Stream != name {
				s.damage = s.ledger.damage("an event of %s is altered or missing", name)
				return
			}
			if !yield(r) {
				return
			}
		}
	}
}

// Check reads every record, and compares the streams' index with them.
func (s *Snapshot) Check() {
	index := s.tx.Bucket(streamBucket)
	cursor := index.Cursor()
	for r := range s.Records(0) {
		want := pairKey(r.Stream, seqKey(r.Seq))
		if key, _ := cursor.Seek(want); !bytes.Equal(key, want) {
			s.damage = s.ledger.damage("event %d is missing from the index of %s", r.Seq, r.Stream)
			return
		}
	}
	if s.damage == nil && uint64(index.Stats().KeyN) != s.Last() {
		s.damage = s.ledger.damage("its index names events that do not exist")
	}
}
