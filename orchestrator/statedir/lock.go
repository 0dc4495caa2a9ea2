package statedir

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// Taken is the error for a folder that another process owns.
type Taken struct {
	Dir Dir
	// Holder is that process's command and id.
	Holder string
}

func (t *Taken) Error() string {
	return fmt.Sprintf("%s is already running on %s; `sentinel stop` ends it", t.Holder, t.Dir)
}

// Lock makes this process the folder's owner until it closes the result or
// exits. command says what it is, for others who ask.
func (d Dir) Lock(command string) (io.Closer, error) {
	if err := d.Make(); err != nil {
		return nil, err
	}
	lock := flock.New(d.file("lock"))
	// A command that holds the lock for an instant must not turn a daemon away.
	// Tries are counted, since a deadline can pass while the machine stalls.
	for tries := 1; ; tries++ {
		if locked, err := lock.TryLock(); err != nil {
			return nil, fmt.Errorf("locking the state folder: %w", err)
		} else if locked {
			break
		} else if tries == 100 {
			return nil, d.taken()
		}
		time.Sleep(5 * time.Millisecond)
	}
	// The name is a courtesy, which a full disk must not turn into a failure.
	_ = os.WriteFile(lock.Path(), fmt.Appendf(nil, "%s (pid %d)", command, os.Getpid()), 0o600)
	return lock, nil
}

// Free returns a *Taken if the folder has an owner.
func (d Dir) Free() error {
	lock := flock.New(d.file("lock"))
	defer lock.Close()
	free, err := lock.TryRLock()
	switch {
	case free || errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	}
	return d.taken()
}

func (d Dir) taken() error {
	holder, _ := os.ReadFile(d.file("lock"))
	return &Taken{Dir: d, Holder: cmp.Or(string(holder), "another sentinel")}
}
