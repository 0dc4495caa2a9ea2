package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"sentinel/internal/folder"
	"sentinel/internal/git"
)

// branch is what a clone has checked out. The published name is chosen later.
const branch = "refs/heads/work"

// Checkout makes dir a clean clone at commit. A folder that this store checked
// out before is moved there, which rewrites only what differs and removes all
// else, ignored files too. Nothing may be running in dir. Its .git is replaced
// unread, so nothing that ran there earlier has a say.
func (s *Store) Checkout(ctx context.Context, dir, commit string) error {
	if !git.IsID(commit) {
		return fmt.Errorf("checking out %q: not a full commit id", commit)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	// Tests can leave what git cannot clean up, such as read-only folders.
	if s.move(ctx, dir, commit) != nil {
		err = s.fill(ctx, dir, commit)
	}
	if err == nil {
		err = s.writeGitFolder(dir, commit)
	}
	if err != nil {
		return fmt.Errorf("checking out %.12s in %s: %w", commit, dir, err)
	}
	return nil
}

func (s *Store) move(ctx context.Context, dir, commit string) error {
	index, err := os.Stat(s.index(dir))
	if err != nil {
		return err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return fs.ErrNotExist
	}
	// Git does not clean inside submodules.
	if _, err := os.Lstat(filepath.Join(dir, ".gitmodules")); err == nil {
		return errors.ErrUnsupported
	}
	if err := os.RemoveAll(filepath.Join(dir, ".git")); err != nil {
		return err
	}
	// Cleaning comes first, so that a stray .gitattributes converts nothing.
	if _, err := s.over(dir).Run(ctx, "clean", "-ffdxq"); err != nil {
		return err
	}
	// Git goes by whole seconds, and so would read back every file that is as new
	// as the index. Finer times tell which were touched, and a later date on the
	// index makes git trust the rest.
	if err := removeTouched(dir, index.ModTime()); err != nil {
		return err
	}
	if err := os.Chtimes(s.index(dir), time.Time{}, index.ModTime().Add(time.Second)); err != nil {
		return err
	}
	_, err = s.over(dir).Run(ctx, "read-tree", "--reset", "-u", commit)
	return err
}

// removeTouched goes by the time of change, which no program can set back.
func removeTouched(dir string, since time.Time) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var sweep func(dir string) error
	sweep = func(dir string) error {
		f, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer f.Close()
		entries, err := f.ReadDir(-1)
		for i := 0; i < len(entries) && err == nil; i++ {
			var stat unix.Stat_t
			if name := entries[i].Name(); entries[i].IsDir() {
				if below := filepath.Join(dir, name); !group.TryGo(func() error { return sweep(below) }) {
					err = sweep(below)
				}
			} else if err = unix.Fstatat(int(f.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW); err == nil && !time.Unix(stat.Ctim.Unix()).Before(since) {
				err = unix.Unlinkat(int(f.Fd()), name, 0)
			}
		}
		return err
	}
	return errors.Join(sweep(dir), group.Wait())
}

func (s *Store) fill(ctx context.Context, dir, commit string) error {
	if err := errors.Join(os.RemoveAll(s.index(dir)), emptyFolder(dir)); err != nil {
		return err
	}
	_, err := s.over(dir).Run(ctx, "read-tree", "--reset", "-u", commit)
	return err
}

// writeGitFolder gives dir what git clone --shared would: history, the mirror's
// branches and tags (builds ask git describe), and an identity to commit with.
func (s *Store) writeGitFolder(dir, commit string) error {
	layout, err := git.Borrow(s.mirror)
	if err != nil {
		return err
	}
	refs, err := git.PackedRefs(s.mirror)
	if err != nil {
		return err
	}
	var packed strings.Builder
	fmt.Fprintf(&packed, "%s %s\n", commit, branch)
	for name, id := range refs {
		if short, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			fmt.Fprintf(&packed, "%s refs/remotes/origin/%s\n", id, short)
		} else if strings.HasPrefix(name, "refs/tags/") {
			fmt.Fprintf(&packed, "%s %s\n", id, name)
		}
	}
	layout["packed-refs"] = packed.String()
	layout["HEAD"] = "ref: " + branch + "\n"
	layout["info/exclude"] = litter
	layout["config"] += "[core]\n\tbare = false\n[user]\n\tname = " + git.Name + "\n\temail = " + git.Email + "\n"
	if err := s.addObjects(layout); err != nil {
		return err
	}
	if err := layout.Write(dir, ".git"); err != nil {
		return err
	}
	return s.shareIndex(dir)
}

// addObjects copies the store's own few objects, since a sandbox cannot see it.
func (s *Store) addObjects(layout git.Layout) error {
	store := os.DirFS(s.dir)
	loose, _ := fs.Glob(store, "objects/??/[0-9a-f]*") // fails only for a bad pattern
	packs, _ := fs.Glob(store, "objects/pack/pack-*")
	for _, name := range append(loose, packs...) {
		content, err := fs.ReadFile(store, name)
		if err != nil {
			return err
		}
		layout[name] = string(content)
	}
	return nil
}

// index is the store's own record of what it wrote to dir.
func (s *Store) index(dir string) string {
	return filepath.Join(s.dir, fmt.Sprintf("index-%.8x", sha256.Sum256([]byte(dir))))
}

// over runs git on the files in dir, with the store's settings and index.
func (s *Store) over(dir string) git.Repo {
	repo := s.repo.With("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+s.index(dir))
	repo.Dir = dir
	return repo
}

func (s *Store) shareIndex(dir string) error { return s.copyIndex(dir, ".git") }

// copyIndex puts the store's index of dir in a git folder there. The copy keeps
// its time, by which git knows which files may have changed unnoticed.
func (s *Store) copyIndex(dir, gitFolder string) error {
	info, err := os.Stat(s.index(dir))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(s.index(dir))
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	name := filepath.Join(gitFolder, "index")
	if err := root.WriteFile(name, content, 0o600); err != nil {
		return err
	}
	return root.Chtimes(name, info.ModTime(), info.ModTime())
}

// emptyFolder leaves an empty, private folder at dir.
func emptyFolder(dir string) error {
	if err := folder.Remove(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}
