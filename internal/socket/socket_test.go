package socket

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func mustPath(t *testing.T, stateDir, name string) string {
	t.Helper()
	path, err := Path(stateDir, name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLongStateFolderCanListen(t *testing.T) {
	listener, err := net.Listen("unix", mustPath(t, filepath.Join(t.TempDir(), strings.Repeat("deep/", 100)), "daemon"))
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
}

func TestPathDependsOnlyOnTheFolder(t *testing.T) {
	top := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(top, link); err != nil {
		t.Fatal(err)
	}
	want := mustPath(t, link+"/state", "daemon")
	if err := os.Mkdir(top+"/state", 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(top)
	t.Setenv("TMPDIR", top)
	t.Setenv("XDG_RUNTIME_DIR", top)
	for _, spelling := range []string{top + "/state", link + "/state/", "./state"} {
		if got := mustPath(t, spelling, "daemon"); got != want {
			t.Errorf("%s gives %s, want %s", spelling, got, want)
		}
	}
	if mustPath(t, "other", "daemon") == want || mustPath(t, "state", "tmux") == want {
		t.Error("another folder or name gives the same path")
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{os.Mkdir("open", 0o700), os.Chmod("open", 0o777), os.Mkdir("own", 0o700), os.Symlink("own", "link")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for folder, name := range map[string]string{"open": "daemon", "link": "daemon", "own": strings.Repeat("n", 100)} {
		if path, err := pathIn(folder, "state", name); err == nil {
			t.Errorf("accepted %s", path)
		}
	}
}
