package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestRootDoesNotSeeAnInstallationsPrivateFiles(t *testing.T) {
	root := t.TempDir()
	for name, mode := range map[string]os.FileMode{".": 0o755, "README": 0o644, "licence.key": 0o600, ".npmrc": 0o644, "tool": 0o700} {
		path := filepath.Join(root, name)
		_ = os.WriteFile(path, nil, mode)
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{root + "/.npmrc"}
	if os.Geteuid() == 0 {
		want = append(want, root+"/licence.key")
	}
	if got := Secrets(root); !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestHoldsLogin(t *testing.T) {
	for value, want := range map[string]bool{
		"https://me:pw@host.test/x":              true,
		"https://a.test,https://token@host.test": true,
		"me:pw@proxy.test:3128":                  true,
		"https://host.test/@scope/":              false,
		"/opt/homebrew/opt/python@3.12/bin:/bin": false,
		"de_DE@euro":                             false,
	} {
		if HoldsLogin(value) != want {
			t.Errorf("%s: want %v", value, want)
		}
	}
}
