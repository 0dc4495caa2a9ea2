// Package buildcache gives each run a private, warm view of the shared build
// caches, and lets a trusted run's view become the shared one. It knows nothing
// of the tools that fill them.
//
// What is shared never changes, so concurrent runs cannot disturb each other. It
// is a stack of layers: a whole tree, then the changes of each later publisher.
// A view is an overlay on the stack or, where overlays cannot be had, a copy.
package buildcache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"sentinel/internal/folder"
)

// maxAge is the number of publications after which a publisher starts from
// nothing. That sheds what is no longer used, while other runs stay warm.
const maxAge = 32

// Options describe a view.
type Options struct {
	// Shared is the folder of the shared caches; empty means that there are none.
	Shared string
	// Private is a new folder for the view, on the same file system.
	Private string
	// Publisher says that the view will be published.
	Publisher bool
	// CanOverlay is asked only when there is something to lay a view over.
	CanOverlay func() bool
}

// View is one run's caches.
type View struct {
	// Dir takes the run's writes. Without Layers, it is the whole view.
	Dir string
	// Layers must be mounted beneath Dir, the first uppermost.
	Layers []string

	shared string
	// seen is the stack when the view was opened, and age the view's own.
	seen stack
	age  int
	// pin keeps seen from being removed.
	pin *flock.Flock
}

// Open returns a view of the caches as they are now.
func Open(o Options) (*View, error) {
	v := &View{Dir: o.Private, shared: o.Shared}
	if err := os.Mkdir(v.Dir, 0o700); err != nil || o.Shared == "" {
		return v, err
	}
	err := locked(o.Shared, func() error {
		if v.seen = newest(o.Shared); len(v.seen.layers) == 0 {
			return nil
		}
		v.pin = v.seen.pin()
		return v.pin.RLock()
	})
	if err != nil {
		return nil, fmt.Errorf("shared build caches: %w", err)
	}
	switch {
	case len(v.seen.layers) == 0, o.Publisher && v.seen.age >= maxAge:
	case o.CanOverlay():
		v.Layers, v.age = v.seen.layers, v.seen.age
	case len(v.seen.layers) == 1:
		if os.CopyFS(v.Dir, os.DirFS(v.seen.layers[0])) != nil {
			// No cache is better than part of one.
			return v, errors.Join(folder.Remove(v.Dir), os.Mkdir(v.Dir, 0o700))
		}
		v.age = v.seen.age
	}
	return v, nil
}

// Publish makes the view the shared one, unless it is empty or another was
// published since it was opened. The view must not be used afterwards.
func (v *View) Publish() error {
	if entries, err := os.ReadDir(v.Dir); v.shared == "" || len(entries) == 0 {
		return err
	}
	// A layer that a power cut had hollowed out would break every later build.
	err := flush(v.Dir)
	if err == nil {
		err = locked(v.shared, v.push)
	}
	if err != nil {
		return fmt.Errorf("sharing the build caches: %w", err)
	}
	return nil
}

func (v *View) push() error {
	top := newest(v.shared)
	if top.dir != v.seen.dir || top.age != v.seen.age {
		return nil
	}
	if v.Layers == nil {
		top = top.successor(v.shared)
		if err := os.MkdirAll(top.dir, 0o700); err != nil {
			return err
		}
	}
	return os.Rename(v.Dir, filepath.Join(top.dir, numbered(v.age+1)))
}

// Close lets go of the shared layers, and removes the superseded ones that no
// run uses any more. Removing Dir is left to the caller.
func (v *View) Close() {
	if v.pin != nil {
		_ = v.pin.Close()
		prune(v.shared)
	}
}
