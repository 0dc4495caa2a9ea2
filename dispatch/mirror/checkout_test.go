package mirror_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/dispatch/mirror"
	"sentinel/internal/git/gittest"
)

func TestFindingTheCheckoutAndItsRemote(t *testing.T) {
	w := newWorld(t)
	w.person.Write(gittest.Files{"sub/file": ""})
	sub := filepath.Join(w.person.Dir, "sub")
	relative, err := filepath.Rel(w.person.Dir, w.origin.Dir)
	w.must(err)
	w.person.Git("remote", "set-url", "origin", relative)
	w.options.Origin, err = mirror.OriginURL(t.Context(), sub, "origin")
	w.must(err)
	w.restart()
	if w.base() != w.person.Head() {
		t.Error("a relative origin was not followed")
	}
	if _, err := mirror.OriginURL(t.Context(), sub, "upstream"); err == nil || !strings.Contains(err.Error(), "git remote add upstream") {
		t.Errorf("no such remote: got %v", err)
	}
	if _, err := mirror.Top(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "inside a git checkout") {
		t.Errorf("no checkout: got %v", err)
	}
}

func TestWorkFromAShallowCheckoutWithNoOrigin(t *testing.T) {
	w := newWorld(t)
	w.person.Commit("Next", gittest.Files{"b.txt": "b"})
	shallow := gittest.At(t, t.TempDir())
	shallow.Git("clone", "--depth=1", "file://"+w.person.Dir, ".")
	shallow.Write(gittest.Files{"a.txt": "unsaved\n", ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n"})
	w.options.Origin = ""
	w.restart()

	base, err := w.Import(t.Context(), shallow.Dir)
	w.must(err)
	commit := w.accept(w.propose(base, gittest.Files{"b.txt": "done"}))
	for range 2 {
		w.must(w.Deliver(t.Context(), shallow.Dir, branch, commit))
	}
	if got := shallow.Git("diff", "--name-only", "HEAD", branch) + shallow.Git("status", "--porcelain"); got != "b.txt M a.txt" {
		t.Errorf("got %q", got)
	}
	other := w.accept(w.propose(base, gittest.Files{"b.txt": "other"}))
	if err := w.Deliver(t.Context(), shallow.Dir, branch, other); !errors.Is(err, mirror.ErrMoved) {
		t.Errorf("over other work: got %v", err)
	}

	// The same mirror then serves the daemon.
	w.person.Git("push", "origin", "main")
	w.options.Origin = w.origin.Dir
	w.restart()
	w.publish(w.base(), "", "two\n")
}

func TestImportOfAnEmptyCheckout(t *testing.T) {
	if _, err := newWorld(t).Import(t.Context(), gittest.New(t, nil).Dir); !errors.Is(err, mirror.ErrEmpty) {
		t.Errorf("got %v", err)
	}
}

func TestCaveats(t *testing.T) {
	w := newWorld(t)
	if caveats, err := w.Caveats(t.Context(), w.base()); len(caveats) > 0 || err != nil {
		t.Errorf("a plain repository: %v, %v", caveats, err)
	}
	w.person.Commit("More", gittest.Files{".gitmodules": "", ".gitattributes": "*.psd filter=lfs\n"})
	w.person.Git("push", "origin", "main")
	caveats, err := w.Caveats(t.Context(), w.base())
	if len(caveats) != 2 || !strings.Contains(caveats[0], "submodules") || !strings.Contains(caveats[1], "Git LFS") {
		t.Errorf("got %v, %v", caveats, err)
	}
}
