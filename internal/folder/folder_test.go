package folder

import (
	"errors"
	"os"
	"slices"
	"testing"
)

func TestRemoveGoesThroughLockedFoldersButNotLinks(t *testing.T) {
	dir, outside := t.TempDir()+"/[a]", t.TempDir()
	err := errors.Join(os.MkdirAll(dir+"/locked/in", 0o700), os.Symlink(outside, dir+"/link"), os.Chmod(outside, 0o500), os.Chmod(dir+"/locked", 0))
	if err != nil {
		t.Fatal(err)
	}
	if got := Glob(dir, "lo*"); !slices.Equal(got, []string{dir + "/locked"}) {
		t.Errorf("Glob gave %v", got)
	}
	if err := Remove(dir); err != nil || Glob(dir, ".") != nil {
		t.Errorf("not removed: %v", err)
	}
	if info, err := os.Stat(outside); err != nil || info.Mode().Perm() != 0o500 {
		t.Errorf("the link's target changed: %v, %v", info, err)
	}
}

func TestWithin(t *testing.T) {
	for dir, want := range map[string]bool{"/": true, "/a": true, "/a/bc": true, "/a/b": false, "/a/bc/d": false, "": false} {
		if Within("/a/bc", dir) != want {
			t.Errorf("%q: want %v", dir, want)
		}
	}
}
