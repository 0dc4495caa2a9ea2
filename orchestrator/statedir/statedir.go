// Package statedir finds the folder where sentinel keeps a repository's state,
// names what is in it, and lets one process at a time own it.
package statedir

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sentinel/internal/socket"
)

// Variable overrides the folder's place.
const Variable = "SENTINEL_STATE_DIR"

// Dir is a state folder's absolute path.
type Dir string

// Chosen returns the folder that the environment names, if any.
func Chosen() (Dir, error) {
	if os.Getenv(Variable) == "" {
		return "", nil
	}
	dir, err := filepath.Abs(os.Getenv(Variable))
	return Dir(dir), err
}

// Default returns the folder for a repository, given its origin's address or
// its path. The ssh and https addresses of one repository give the same folder.
func Default(repository string) (Dir, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set %s to a folder for sentinel's state", err, Variable)
		}
		base = filepath.Join(home, ".local", "state")
	}
	if !filepath.IsAbs(repository) {
		_, rest, _ := strings.Cut(repository, "://")
		rest = cmp.Or(rest, repository)
		rest = strings.Replace(rest[strings.LastIndexByte(rest, '@')+1:], ":", "/", 1)
		repository = strings.TrimSuffix(strings.ToLower(path.Clean(rest)), ".git")
	}
	sum := sha256.Sum256([]byte(repository))
	return Dir(filepath.Join(base, "sentinel", fmt.Sprintf("%s-%x", path.Base(repository), sum[:6]))), nil
}

func (d Dir) file(name string) string { return filepath.Join(string(d), name) }

// Ledger is the one file that cannot be made again.
func (d Dir) Ledger() string { return d.file("ledger.db") }

// Mirror is the bare copy of the repository with this ID. Tasks, whose
// repository has none, share one.
func (d Dir) Mirror(repo int64) string {
	if repo < 0 {
		return d.file("mirrors/tasks.git")
	}
	return d.file(fmt.Sprintf("mirrors/%d.git", repo))
}

// Runs has a folder for each run, named by its ID.
func (d Dir) Runs() string { return d.file("runs") }

// SigningKey is sentinel's own key.
func (d Dir) SigningKey() string { return d.file("signing_key") }

// PollCache is the folder that keeps a repository's idle polls free across restarts.
func (d Dir) PollCache(repo int64) string { return d.file(fmt.Sprintf("polls/%d", repo)) }

// Log is where a detached daemon writes.
func (d Dir) Log() string { return d.file("daemon.log") }

// Socket is where the daemon listens.
func (d Dir) Socket() (string, error) { return socket.Path(string(d), "control") }

// Make creates the folder, or makes private one that exists.
func (d Dir) Make() error {
	err := os.MkdirAll(string(d), 0o700)
	if err == nil {
		err = d.checkOwn()
	}
	if err == nil {
		err = os.Chmod(string(d), 0o700)
	}
	if err != nil {
		return fmt.Errorf("making the state folder: %w; set %s to a new folder that you can write", err, Variable)
	}
	return nil
}

// checkOwn refuses a folder such as /tmp or a home, which sentinel would close
// to others or whose files it would clear away as its own leftovers.
func (d Dir) checkOwn() error {
	if info, err := os.Stat(string(d)); err == nil && info.Mode()&os.ModeSticky != 0 {
		return fmt.Errorf("%s is shared between users", d)
	}
	exists := func(name string) bool { _, err := os.Lstat(d.file(name)); return err == nil }
	if holder, _ := os.ReadFile(d.file("lock")); strings.HasPrefix(string(holder), "sentinel") || exists("ledger.db") {
		return nil
	}
	for _, name := range []string{"bin", "cache", "runs"} {
		if exists(name) {
			return fmt.Errorf("%s is not sentinel's, which would delete what is in it", d.file(name))
		}
	}
	return nil
}
