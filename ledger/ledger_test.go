package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

const written = 300

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func record(seq uint64) Record {
	return Record{
		Seq: seq, Time: time.Unix(int64(seq), 0).UTC(), Type: "noted",
		Stream: fmt.Sprint("s", seq%12), Data: fmt.Appendf(nil, "payload-%04d\x00%s", seq, strings.Repeat("x", 100)),
	}
}

// filled returns the path of a closed ledger that was written in many commits.
func filled(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "ledger.db")
	l, err := Open(path, time.Second)
	must(t, err)
	for seq := uint64(1); seq <= written; seq += 3 {
		row := Row{Table: "t", Key: "last", Value: fmt.Appendf(nil, "row-%04d", seq+2)}
		must(t, l.Append([]Record{record(seq), record(seq + 1), record(seq + 2)}, []Row{row}))
	}
	must(t, l.Close())
	return path
}

// readAll opens the file as the daemon would, and reads all of it.
func readAll(path string) (records []Record, row []byte, err error) {
	l, err := Open(path, time.Second)
	if err != nil {
		return nil, nil, err
	}
	defer l.Close()
	err = l.Read(func(s *Snapshot) error {
		s.Check()
		records, row = slices.Collect(s.Records(0)), s.Row("t", "last")
		return nil
	})
	return records, row, err
}

func TestStreamsDoNotMix(t *testing.T) {
	l, err := OpenReadOnly(filled(t), time.Second)
	must(t, err)
	defer l.Close()
	must(t, l.Read(func(s *Snapshot) error {
		got := slices.Collect(s.Stream("s1")) // not s10 or s11
		if len(got) != written/12 || !bytes.Equal(got[1].encode(), record(13).encode()) {
			t.Errorf("got %d records, the second %+v", len(got), got[1])
		}
		return nil
	}))
}

func TestAppendIsAllOrNothing(t *testing.T) {
	path := filled(t)
	l, err := Open(path, time.Second)
	must(t, err)
	err = l.Append([]Record{record(written + 1), record(written + 3)}, []Row{{Table: "t", Key: "last"}})
	if err == nil || !strings.Contains(err.Error(), "out of sequence") {
		t.Errorf("a gap gave %v", err)
	}
	must(t, l.Close())
	records, row, err := readAll(path)
	if err != nil || len(records) != written || string(row) != "row-0300" {
		t.Errorf("got %d records, row %q, error %v", len(records), row, err)
	}
}

func TestSecondOpenIsRefused(t *testing.T) {
	path := filled(t)
	l, err := Open(path, time.Second)
	must(t, err)
	defer l.Close()
	if _, err := OpenReadOnly(path, time.Millisecond); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	page := os.Getpagesize()
	whole := filled(t)
	for name, harm := range map[string]func([]byte) []byte{
		"emptied":         func([]byte) []byte { return nil },
		"cut to 100":      func(b []byte) []byte { return b[:100] },
		"cut to a page":   func(b []byte) []byte { return b[:page] },
		"cut to 5 pages":  func(b []byte) []byte { return b[:5*page] },
		"another file":    func([]byte) []byte { return bytes.Repeat([]byte("text "), page) },
		"an event edited": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("payload-0150"), []byte("payload-9999")) },
		"a row edited":    func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("row-0300"), []byte("row-0301")) },
	} {
		t.Run(name, func(t *testing.T) {
			var damage *Damage
			if _, _, err := readAll(harmed(t, whole, harm)); !errors.As(err, &damage) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// A zeroed page is either unused or noticed. That includes the newest meta
// page, whose loss bbolt hides.
func TestNoZeroedPageLosesEventsQuietly(t *testing.T) {
	page, whole, noticed := os.Getpagesize(), filled(t), 0
	info, err := os.Stat(whole)
	must(t, err)
	for at := 0; at < min(int(info.Size()), 64*page); at += page {
		records, row, err := readAll(harmed(t, whole, func(b []byte) []byte { clear(b[at : at+page]); return b }))
		var damage *Damage
		if errors.As(err, &damage) {
			noticed++
		} else if err != nil || len(records) != written || string(row) != "row-0300" {
			t.Errorf("page %d: got %d records, row %q, error %v", at/page, len(records), row, err)
		}
	}
	if noticed == 0 {
		t.Error("no page mattered")
	}
}

func harmed(t *testing.T, whole string, harm func([]byte) []byte) string {
	content, err := os.ReadFile(whole)
	must(t, err)
	path := filepath.Join(t.TempDir(), "ledger.db")
	must(t, os.WriteFile(path, harm(content), 0o600))
	writeHead(path, written)
	return path
}

func TestNewerFormatAsksForAnUpgrade(t *testing.T) {
	path := filled(t)
	db, err := bolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, fmt.Append(nil, Format+1)) }))
	must(t, db.Close())
	if _, _, err := readAll(path); err == nil || !strings.Contains(err.Error(), "upgrade sentinel") {
		t.Errorf("got %v", err)
	}
}

func TestBackupOpensAndOverwritesNothing(t *testing.T) {
	l, err := Open(filled(t), time.Second)
	must(t, err)
	defer l.Close()
	backup := filepath.Join(t.TempDir(), "copy.db")
	must(t, l.Backup(backup))
	if err := l.Backup(backup); !errors.Is(err, os.ErrExist) {
		t.Errorf("a second backup gave %v", err)
	}
	if records, _, err := readAll(backup); err != nil || len(records) != written {
		t.Errorf("got %d records, error %v", len(records), err)
	}
}
