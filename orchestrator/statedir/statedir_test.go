package statedir

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFolderWithAnotherUseIsLeftAlone(t *testing.T) {
	home, shared := t.TempDir(), t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(home, "bin"), 0o755), os.Chmod(home, 0o755), os.Chmod(shared, os.ModeSticky|0o777)); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{home, shared} {
		_ = Dir(dir).Free() // as `sentinel stop` asks, which leaves an empty lock
		if _, err := Dir(dir).Lock("sentinel run"); err == nil || !strings.Contains(err.Error(), Variable) {
			t.Errorf("locking %s: %v", dir, err)
		}
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() == 0o700 {
			t.Errorf("%s was closed to others (%v)", dir, err)
		}
	}
}

func TestItsOwnFolderIsTakenAgainWithNoLedger(t *testing.T) {
	dir := Dir(t.TempDir())
	for range 2 {
		lock, err := dir.Lock("sentinel run")
		if err != nil {
			t.Fatal(err)
		}
		if err := dir.Free(); err == nil || !strings.Contains(err.Error(), "sentinel run (pid") {
			t.Errorf("the owner is not named: %v", err)
		}
		if err := errors.Join(os.MkdirAll(dir.file("runs"), 0o700), lock.Close()); err != nil {
			t.Fatal(err)
		}
	}
}
