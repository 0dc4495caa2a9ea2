// Package ledger is an append-only log of checksummed records on bbolt, with
// tables of derived rows that change in the same transaction. Records and rows
// are opaque: it knows nothing of GitHub or agents.
package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Format is the version of the file layout and of the records in it. Rows are
// not part of it, since they can be derived again.
const Format = 1

var (
	metaBucket   = []byte("meta")
	eventBucket  = []byte("events")
	streamBucket = []byte("streams")
	rowBucket    = []byte("rows")
	formatKey    = []byte("format")
)

// ErrBusy means that another process has the file open.
var ErrBusy = errors.New("the ledger is in use by another process")

// Ledger is an open file. Its methods may be called concurrently.
type Ledger struct {
	db   *bolt.DB
	path string
}

// Open opens the file for writing, creating it if there is none. It waits up
// to patience for other processes to close it.
func Open(path string, patience time.Duration) (*Ledger, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := Create(path, func(*Ledger) error { return nil }); err != nil {
			return nil, err
		}
	}
	// A large map spares a growing write from waiting for readers.
	return open(path, &bolt.Options{Timeout: patience, InitialMmapSize: 1 << 30})
}

// OpenReadOnly is Open for a file that exists and will not be changed.
func OpenReadOnly(path string, patience time.Duration) (*Ledger, error) {
	return open(path, &bolt.Options{Timeout: patience, ReadOnly: true})
}

func open(path string, options *bolt.Options) (*Ledger, error) {
	l := &Ledger{path: path}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, l.damage("it is empty")
	}
	// Opening for writing follows the free list, and a panic there would leave
	// the file locked. Opening to read follows nothing, so check that way first.
	if !options.ReadOnly {
		probe, err := OpenReadOnly(path, options.Timeout)
		if err != nil {
			return nil, err
		}
		if err := probe.Close(); err != nil {
			return nil, err
		}
	}
	err = l.guard(func() (err error) {
		l.db, err = bolt.Open(path, 0o600, options)
		return err
	})
	var system syscall.Errno
	var damage *Damage
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrBusy
	case errors.As(err, &damage):
		return nil, err
	case errors.As(err, &system):
		// The machine is at fault, and moving the file aside would only lose it.
		return nil, fmt.Errorf("opening %s: %w", path, err)
	case err != nil:
		return nil, l.damage("%v", err)
	}
	// bbolt would grow a file with so large a map by 16 MB at a time.
	l.db.AllocSize = 8 << 10
	if err := l.view(l.checkWhole); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Ledger) checkWhole(tx *bolt.Tx) error {
	info, err := os.Stat(l.path)
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return l.damage("it was cut from %d bytes to %d", tx.Size(), info.Size())
	}
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return l.damage("it is not a sentinel ledger")
	}
	format, err := strconv.Atoi(string(meta.Get(formatKey)))
	if err != nil {
		return l.damage("its format number is unreadable")
	}
	if format > Format {
		return fmt.Errorf("%s is in format %d, and this sentinel reads up to format %d; upgrade sentinel", l.path, format, Format)
	}
	if head, last := readHead(l.path), lastSeq(tx); head > last {
		return l.damage("it ends at event %d, but %s says that event %d was written (delete that file if you put an older copy here on purpose)",
			last, headPath(l.path), head)
	}
	return nil
}

// Close releases the file.
func (l *Ledger) Close() error { return l.db.Close() }

// Backup writes a consistent copy to a new file while appends go on.
func (l *Ledger) Backup(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = l.view(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(file)
		return err
	})
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (l *Ledger) view(read func(*bolt.Tx) error) error {
	return l.guard(func() error { return l.db.View(read) })
}
