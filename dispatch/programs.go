package dispatch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"
)

// programs keeps copies of sentinel and its lean gate as they were when the pool
// was made. Runs use the copies, so an upgrade never changes the runner that a
// daemon talks to, or the gate under a working agent.
type programs struct {
	dir string
	// files are held open, since their names may soon belong to other files.
	files []*os.File
	err   error

	mu sync.Mutex
}

func openPrograms(executable, parent string) *programs {
	sentinel, err := os.Open(executable)
	if err != nil {
		return &programs{err: fmt.Errorf("read sentinel's own program: %w", err)}
	}
	p := &programs{files: []*os.File{sentinel}}
	if gate, err := os.Open(filepath.Join(filepath.Dir(executable), "hookgate")); err == nil {
		p.files = append(p.files, gate)
	}
	var kept []*os.File
	version := sha256.New()
	for _, file := range p.files {
		// In a checkout of sentinel itself, hookgate is a folder.
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			kept = append(kept, file)
			fmt.Fprintln(version, file.Name(), info.Size(), info.ModTime().UnixNano())
		} else {
			file.Close()
		}
	}
	if p.files = kept; len(kept) == 0 || kept[0] != sentinel {
		p.err = fmt.Errorf("%s is not a program", executable)
	}
	p.dir = filepath.Join(parent, fmt.Sprintf("%x", version.Sum(nil)[:8]))
	return p
}

// sentinel returns the path of the copy, which it makes if need be.
func (p *programs) sentinel() (string, error) {
	if p.err != nil {
		return "", p.err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, file := range p.files {
		if _, err := os.Stat(p.copyOf(file)); err == nil {
			continue
		}
		if err := install(p.copyOf(file), file); err != nil {
			return "", fmt.Errorf("keep a copy of %s: %w", file.Name(), err)
		}
	}
	return p.copyOf(p.files[0]), nil
}

func (p *programs) copyOf(file *os.File) string {
	return filepath.Join(p.dir, filepath.Base(file.Name()))
}

func install(path string, from *os.File) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// A child forked meanwhile would hold the file open for writing, and so keep
	// it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	to, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o700))
	if err != nil {
		return err
	}
	defer func() { _ = to.Cleanup() }()
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if _, err := to.ReadFrom(from); err != nil {
		return err
	}
	return to.CloseAtomicallyReplace()
}

func (p *programs) close() (err error) {
	for _, file := range p.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// dropOthers removes the copies of other versions. A pool that still needs one
// makes it again.
func (p *programs) dropOthers() (err error) {
	if p.err != nil {
		return nil
	}
	versions, _ := os.ReadDir(filepath.Dir(p.dir))
	for _, version := range versions {
		if version.Name() != filepath.Base(p.dir) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(filepath.Dir(p.dir), version.Name())))
		}
	}
	return err
}
