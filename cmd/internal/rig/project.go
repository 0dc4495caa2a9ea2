package rig

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"sentinel/internal/git/gittest"
)

// project passes its tests. Each issue N is about a missing file, notes/N.
var project = gittest.Files{
	"notes/README":    "One note for each issue.\n",
	"tests/readme.sh": "test -s notes/README\n",
	"test.sh":         "for test in tests/*.sh; do\n  sh \"$test\" || { echo \"FAIL $test\"; exit 1; }\ndone\n",
}

// originals guards the repositories that every rig copies, which are kept beside the programs.
var originals sync.Once

// repositories returns a checkout of the project, and its origin.
func repositories(t testing.TB) (checkout, origin *gittest.Repo) {
	t.Helper()
	kept, dir := filepath.Join(Bin, "repositories"), t.TempDir()
	originals.Do(func() {
		made := gittest.New(t, project)
		made.Git("repack", "-a", "-d", "--quiet", "-n")
		for name, from := range map[string]*gittest.Repo{"checkout": made, "origin.git": made.Bare()} {
			if err := os.CopyFS(filepath.Join(kept, name), os.DirFS(from.Dir)); err != nil {
				t.Fatal(err)
			}
		}
	})
	if err := os.CopyFS(dir, os.DirFS(kept)); err != nil {
		t.Fatal(err)
	}
	checkout, origin = gittest.At(t, filepath.Join(dir, "checkout")), gittest.At(t, filepath.Join(dir, "origin.git"))
	checkout.Git("remote", "add", "origin", origin.Dir)
	return checkout, origin
}
