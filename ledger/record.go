package ledger

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"time"
)

// Record is one entry of the log.
type Record struct {
	// Seq counts records from 1, with no gaps.
	Seq  uint64
	Time time.Time
	Type string
	// Stream groups records that are read together. The empty name is one like any other.
	Stream string
	Data   []byte
}

const seqSize = 8

func seqKey(seq uint64) []byte { return binary.BigEndian.AppendUint64(nil, seq) }

// pairKey joins two keys so that all with the same first part sort together.
func pairKey(first string, second []byte) []byte {
	return append(append([]byte(first), 0), second...)
}

// A stored record is: time, type, 0, stream, 0, data.
func (r Record) encode() []byte {
	value := binary.BigEndian.AppendUint64(nil, uint64(r.Time.UnixNano()))
	return append(value, pairKey(r.Type, pairKey(r.Stream, r.Data))...)
}

func decodeRecord(key, sealed []byte) (Record, bool) {
	value, ok := unseal(key, sealed)
	if !ok || len(key) != seqSize || len(value) < seqSize {
		return Record{}, false
	}
	parts := bytes.SplitN(value[seqSize:], []byte{0}, 3)
	if len(parts) != 3 {
		return Record{}, false
	}
	return Record{
		Seq:    binary.BigEndian.Uint64(key),
		Time:   time.Unix(0, int64(binary.BigEndian.Uint64(value))).UTC(),
		Type:   string(parts[0]),
		Stream: string(parts[1]),
		Data:   parts[2],
	}, true
}

// seal adds a checksum, which covers the key so that a value cannot move.
func seal(key, value []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, checksum(key, value)), value...)
}

// unseal returns a copy of the value, since bbolt's own lasts only for the
// transaction.
func unseal(key, sealed []byte) ([]byte, bool) {
	if len(sealed) < crc32.Size || binary.BigEndian.Uint32(sealed) != checksum(key, sealed[crc32.Size:]) {
		return nil, false
	}
	return bytes.Clone(sealed[crc32.Size:]), true
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}
