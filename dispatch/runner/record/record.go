// Package record owns a run's folder: the files through which a runner and any
// later daemon agree on what happened. It knows nothing of agents or tmux.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"sentinel/dispatch/verdict"
	"sentinel/internal/folder"
)

// Dir is the folder of one run. Its agent sees only parts of Work.
type Dir string

// Spec is the file that tells the runner what to do.
func (d Dir) Spec() string { return d.file("spec.json") }

// Log is the readable transcript.
func (d Dir) Log() string { return d.file("log") }

// Bundle holds the run's commit, whether or not the run succeeded.
func (d Dir) Bundle() string { return d.file("work.bundle") }

// Work holds all that is of no use once the run has ended.
func (d Dir) Work() string { return d.file("work") }

// Tidy removes Work, and the spec, whose MCP servers may hold the user's secrets.
func (d Dir) Tidy() error { return errors.Join(folder.Remove(d.Work()), os.RemoveAll(d.Spec())) }

// FreeBytes returns the space that is left on the folder's disk.
func (d Dir) FreeBytes() (int64, error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(string(d), &disk); err != nil {
		return 0, fmt.Errorf("read the free space of %s: %w", d, err)
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), nil
}

func (d Dir) file(name string) string { return filepath.Join(string(d), name) }

// Lock is held by a runner for as long as it lives, and by a daemon while it
// launches or ends a run that has none. The kernel drops it at death and at a
// reboot, so unlike a process id it is never stale.
func (d Dir) Lock() *flock.Flock { return flock.New(d.file("lock"), flock.SetPermissions(0o600)) }

// Hold waits for the lock and returns it as a file. A child that is given the
// file holds the lock too, until both have closed it.
func (d Dir) Hold() (*os.File, error) {
	file, err := os.OpenFile(d.file("lock"), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	return file, nil
}

// Live reports whether the lock is held.
func (d Dir) Live() bool {
	lock := d.Lock()
	defer lock.Close()
	free, _ := lock.TryLock()
	return !free
}

// Start marks the run as begun. It fails for all callers but the first, which
// is why one id never has two agents.
func (d Dir) Start() error { return d.mark("started", os.O_EXCL) }

// Started reports whether an agent may have run.
func (d Dir) Started() bool { return d.has("started") }

// Cancel leaves word for a runner that is not listening yet.
func (d Dir) Cancel() error { return d.mark("cancelled", 0) }

// Cancelled reports whether Cancel was called.
func (d Dir) Cancelled() bool { return d.has("cancelled") }

func (d Dir) mark(name string, flag int) error {
	file, err := os.OpenFile(d.file(name), os.O_CREATE|os.O_WRONLY|flag, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func (d Dir) has(name string) bool {
	_, err := os.Stat(d.file(name))
	return err == nil
}

// Spend notes the cost so far, for the case that the runner is lost. A link's
// target is replaced in one step and needs no sync.
func (d Dir) Spend(usd float64) error {
	return renameio.Symlink(strconv.FormatFloat(usd, 'f', -1, 64), d.file("cost"))
}

// Spent returns the last cost noted, or zero.
func (d Dir) Spent() float64 {
	target, _ := os.Readlink(d.file("cost"))
	usd, _ := strconv.ParseFloat(target, 64)
	return usd
}

// Finish stores the verdict, atomically and durably.
func (d Dir) Finish(v verdict.Verdict) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return renameio.WriteFile(d.file("verdict.json"), data, 0o600, renameio.WithTempDir(string(d)))
}

// Ended returns when the verdict was stored, if it has been.
func (d Dir) Ended() (at time.Time, ended bool) {
	info, err := os.Stat(d.file("verdict.json"))
	if err != nil {
		return at, false
	}
	return info.ModTime(), true
}

// Verdict returns how the run ended, if it has. One that cannot be read counts
// as a lost run, never as a run still to be made.
func (d Dir) Verdict() (v verdict.Verdict, ended bool) {
	data, err := os.ReadFile(d.file("verdict.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return v, false
	}
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if err != nil {
		return verdict.Faulted(verdict.Lost, fmt.Errorf("the run's verdict cannot be read: %w", err)), true
	}
	return v, true
}
