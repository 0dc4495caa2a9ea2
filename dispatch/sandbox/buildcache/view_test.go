package buildcache

import (
	"os"
	"path/filepath"
	"testing"

	"sentinel/internal/folder"
)

func open(t *testing.T, shared string, publisher, overlay bool) *View {
	t.Helper()
	v, err := Open(Options{Shared: shared, Private: filepath.Join(t.TempDir(), "view"), Publisher: publisher, CanOverlay: func() bool { return overlay }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(v.Close)
	return v
}

// add puts a file in a view and shares it, without waiting for the disk.
func add(t *testing.T, v *View, name string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(v.Dir, name), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := locked(v.shared, v.push); err != nil {
		t.Fatal(err)
	}
	v.Close()
}

func files(v *View) (names []string) {
	for _, dir := range append([]string{v.Dir}, v.Layers...) {
		for _, path := range folder.Glob(dir, "*") {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

func TestOldCachesAreReplacedWithoutAColdRun(t *testing.T) {
	for _, overlay := range []bool{true, false} {
		shared := t.TempDir()
		for i := range maxAge {
			add(t, open(t, shared, true, overlay), numbered(i))
		}
		reader, renewer := open(t, shared, false, overlay), open(t, shared, true, overlay)
		if got := files(renewer); len(got) != 0 {
			t.Errorf("overlay %v: the publisher starts with %v", overlay, got)
		}
		add(t, renewer, "new")
		if got := files(reader); len(got) != maxAge {
			t.Errorf("overlay %v: the reader has %d files", overlay, len(got))
		}
		reader.Close()
		if got := files(open(t, shared, false, overlay)); len(got) != 1 || len(newestFirst(shared)) != 1 {
			t.Errorf("overlay %v: files %v in stacks %v", overlay, got, newestFirst(shared))
		}
	}
}

func TestTheFirstOfTwoPublishersWins(t *testing.T) {
	shared := t.TempDir()
	first, second := open(t, shared, true, true), open(t, shared, true, true)
	add(t, first, "first")
	add(t, second, "second")
	if got := files(open(t, shared, false, true)); len(got) != 1 || got[0] != "first" {
		t.Errorf("got %v", got)
	}
}

func TestLayersAreNotCopiedWhenOverlaysStopWorking(t *testing.T) {
	shared := t.TempDir()
	add(t, open(t, shared, true, true), "a")
	add(t, open(t, shared, true, true), "b")
	add(t, open(t, shared, true, false), "c")
	if got := files(open(t, shared, false, false)); len(got) != 1 || got[0] != "c" {
		t.Errorf("got %v", got)
	}
}
