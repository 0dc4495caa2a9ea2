// Package journal keeps what the gate remembers between calls: the active
// issue, notes, interventions and each session's counters. It decides nothing.
package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Journal is a folder, which is made on the first write.
type Journal string

// In returns the journal of the project at root.
func In(root string) Journal { return Journal(filepath.Join(root, ".crosslink", ".hookgate")) }

// lock opens one of the journal's files for writing, and waits until no other
// call has it. Links are refused, since a repository could bring them along.
func (j Journal) lock(name string, flag int) (*os.File, error) {
	path := filepath.Join(string(j), name)
	flag |= os.O_RDWR | os.O_CREATE | syscall.O_NOFOLLOW
	f, err := os.OpenFile(path, flag, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err := j.create(); err != nil {
			return nil, err
		}
		f, err = os.OpenFile(path, flag, 0o600)
	}
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		f.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return f, nil
}

func (j Journal) create() error {
	if err := os.MkdirAll(filepath.Join(string(j), sessionsFolder), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(string(j), ".gitignore"), os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString("*\n")
	return errors.Join(err, f.Close())
}
