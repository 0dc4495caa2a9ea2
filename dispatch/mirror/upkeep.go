package mirror

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const scratchPrefix = "scratch-"

// locked runs do while no other process or goroutine holds the named lock. The
// kernel drops it when its holder dies.
func (m *Mirror) locked(ctx context.Context, name string, do func() error) error {
	lock := flock.New(filepath.Join(m.dir, name+".flock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// writeRefs runs the only writer of the mirror's refs. If that fails, any lock
// file of git's is therefore a dead process's: it is removed, for one more try.
func (m *Mirror) writeRefs(ctx context.Context, write func() error) error {
	return m.locked(ctx, "refs", func() error {
		err := write()
		if err == nil || ctx.Err() != nil || !m.removeStaleLocks() {
			return err
		}
		return write()
	})
}

func (m *Mirror) removeStaleLocks() (removed bool) {
	_ = filepath.WalkDir(m.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && filepath.Dir(path) == m.dir && entry.Name() != "refs":
			return fs.SkipDir
		case strings.HasSuffix(path, ".lock"), entry.Name() == "packed-refs.new":
			removed = os.Remove(path) == nil || removed
		}
		return nil
	})
	return removed
}

// Tidy removes what crashes left behind, and merges packs once they are many.
func (m *Mirror) Tidy(ctx context.Context) error {
	const abandoned = 24 * time.Hour
	files := os.DirFS(m.dir)
	for _, pattern := range []string{scratchPrefix + "*", "objects/pack/tmp_*", "objects/pack/.tmp-*", "objects/pack/*.keep"} {
		names, _ := fs.Glob(files, pattern) // fails only for a bad pattern
		for _, name := range names {
			if info, err := fs.Stat(files, name); err == nil && time.Since(info.ModTime()) > abandoned {
				if err := os.RemoveAll(filepath.Join(m.dir, name)); err != nil {
					return err
				}
			}
		}
	}
	return m.mergePacks(ctx)
}

// manyPacks is low because every git that borrows from the mirror opens them
// all: fifty double the time of a short command.
const manyPacks = 12

// mergePacks drops no object: workspaces borrow them, and accepted commits wait
// here for as long as an outage lasts.
func (m *Mirror) mergePacks(ctx context.Context) error {
	if packs, _ := fs.Glob(os.DirFS(m.dir), "objects/pack/*.idx"); len(packs) < manyPacks {
		return nil
	}
	return m.locked(ctx, "objects", func() error {
		_, err := m.repo.Run(ctx, "repack", "-d", "-n", "--quiet", "--geometric=2", "--no-write-bitmap-index")
		return err
	})
}

// adopt moves the packs of a quarantined repository into the mirror.
func (m *Mirror) adopt(quarantine string) error {
	dir := filepath.Join("objects", "pack")
	if err := os.MkdirAll(filepath.Join(m.dir, dir), 0o700); err != nil {
		return err
	}
	indexes, _ := fs.Glob(os.DirFS(quarantine), dir+"/*.idx") // fails only for a bad pattern
	for _, index := range indexes {
		// Git sees a pack once its index is there.
		for _, name := range []string{strings.TrimSuffix(index, "idx") + "pack", index} {
			if err := flush(filepath.Join(quarantine, name)); err != nil {
				return err
			}
			if err := os.Rename(filepath.Join(quarantine, name), filepath.Join(m.dir, name)); err != nil {
				return err
			}
		}
	}
	return flush(filepath.Join(m.dir, dir))
}

func flush(paths ...string) error {
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return err
		}
	}
	return nil
}
