package buildcache

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"sentinel/internal/folder"
)

// stack is a numbered folder of layers, each of which is named for its age.
type stack struct {
	dir string
	// layers has the newest first, and age is that one's.
	layers []string
	age    int
}

func numbered(n int) string { return fmt.Sprintf("%09d", n) }

func number(path string) int {
	n, _ := strconv.Atoi(filepath.Base(path))
	return n
}

// newestFirst lists the numbered entries of dir.
func newestFirst(dir string) []string {
	paths := folder.Glob(dir, "[0-9]*")
	slices.Reverse(paths)
	return paths
}

// newest returns the stack in force. Its folder may hold no layer yet.
func newest(shared string) stack {
	dirs := newestFirst(shared)
	if len(dirs) == 0 {
		return stack{}
	}
	s := stack{dir: dirs[0], layers: newestFirst(dirs[0])}
	if len(s.layers) > 0 {
		s.age = number(s.layers[0])
	}
	return s
}

func (s stack) successor(shared string) stack {
	return stack{dir: filepath.Join(shared, numbered(number(s.dir)+1))}
}

func (s stack) pin() *flock.Flock { return flock.New(filepath.Join(s.dir, "pin")) }

// locked runs f while no other process picks or changes the stack in force.
func locked(shared string, f func() error) error {
	if err := os.MkdirAll(shared, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(shared, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return f()
}

// prune removes the superseded stacks that are not pinned. Nobody pins one anew,
// and what fails here is tried again when the next view closes.
func prune(shared string) {
	for i, dir := range newestFirst(shared) {
		if i == 0 {
			continue
		}
		pin := stack{dir: dir}.pin()
		if free, _ := pin.TryLock(); free {
			_ = folder.Remove(dir)
			_ = pin.Close()
		}
	}
}
