package cli

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"testing"

	"sentinel/internal/git/gittest"
	"sentinel/orchestrator/statedir"
)

func TestAPackOnItsWayShowsAsAFetch(t *testing.T) {
	dir, noise := statedir.Dir(t.TempDir()), make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	source := gittest.New(t, gittest.Files{"noise": string(noise)})
	source.Git("init", "--quiet", "--bare", dir.Mirror(7))
	pack := source.Git("pack-objects", "--quiet", "--all", "--stdout")
	if got := fetching(dir); got != "" {
		t.Errorf("before a fetch: %q", got)
	}

	// This is the half of a fetch that receives, left waiting for the rest.
	receive := exec.CommandContext(t.Context(), "git", "--git-dir", dir.Mirror(7), "index-pack", "--stdin")
	receive.Env = []string{"PATH=" + os.Getenv("PATH")}
	wire, err := receive.StdinPipe()
	if err == nil {
		err = receive.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = wire.Close(), receive.Wait() }()
	if _, err := wire.Write([]byte(pack[:len(pack)/2])); err != nil {
		t.Fatal(err)
	}
	// The pipe holds a small part of that, so git has stored the rest.
	if got := fetching(dir); !strings.HasPrefix(got, "fetching the repository: 0.") {
		t.Errorf("during a fetch: %q", got)
	}
}
