// Package socket names Unix sockets. Their paths may hold about 100 bytes, while
// a state folder's may be of any length, so they live apart from it. It knows
// nothing of what is said over them.
package socket

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxPath is what macOS allows; Linux allows four bytes more.
const maxPath = 103

// Path returns a short path for name in a folder that only this user can enter.
// Every process that spells the same state folder, however it does so, gets the
// same path. TMPDIR and XDG_RUNTIME_DIR play no part, because they differ
// between a service and a terminal.
func Path(stateDir, name string) (string, error) {
	return pathIn(fmt.Sprintf("/tmp/sentinel-%d", os.Getuid()), stateDir, name)
}

func pathIn(folder, stateDir, name string) (string, error) {
	stateDir, err := filepath.Abs(stateDir)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(resolve(stateDir)))
	path := fmt.Sprintf("%s/%x-%s", folder, sum[:8], name)
	if len(path) > maxPath {
		return "", fmt.Errorf("socket path %s is over %d bytes; use a shorter name", path, maxPath)
	}
	return path, makePrivate(folder)
}

// resolve follows the links in as much of path as exists, so that the result is
// the same before and after the folder is made.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolve(parent), filepath.Base(path))
}

// makePrivate distrusts what it finds, since anyone can create names in /tmp.
func makePrivate(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("make the folder for sockets: %w", err)
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	if !info.IsDir() || owner != os.Getuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is not a folder private to this user, so it cannot hold sockets; remove it", folder)
	}
	return nil
}
