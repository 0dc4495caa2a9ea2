package service

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// awkward has a character that each manager gives a meaning to.
const awkward = "my 100%d $HOME & <é>"

// installed returns a service whose program prints its arguments and its token.
func installed(t *testing.T, manager Manager) Service {
	t.Helper()
	home := filepath.Join(t.TempDir(), awkward)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GH_TOKEN", "hunter2")
	t.Setenv("GITHUB_API_URL", "https://me:hunter2@example.com")
	t.Setenv("GH_REPO", `o/"r\`)
	t.Setenv("SENTINEL_STATE_DIR", "state")
	s, err := For(manager, home)
	if err != nil {
		t.Fatal(err)
	}
	s.Program = filepath.Join(home, "sentinel")
	if err := s.Install(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(s.Program, []byte("#!/bin/sh\nprintenv GH_TOKEN; echo \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if definition := read(t, s.File); strings.Contains(definition, "hunter2") || !filepath.IsAbs(s.Env["SENTINEL_STATE_DIR"]) {
		t.Errorf("a secret, or a relative state folder:\n%s", definition)
	}
	return s
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestPlistRunsTheDaemonWithItsSecrets(t *testing.T) {
	s := installed(t, Launchd)
	var plist struct {
		Keys []string `xml:"dict>key"`
		Argv []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(read(t, s.File)), &plist); err != nil || !slices.Contains(plist.Keys, "AbandonProcessGroup") {
		t.Fatalf("keys %q, %v", plist.Keys, err)
	}
	if err := os.WriteFile(s.Secrets, []byte(read(t, s.Secrets)+"GH_TOKEN=from-the-file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(plist.Argv[0], plist.Argv[1:]...)
	cmd.Env = []string{"PATH=" + s.Env["PATH"]}
	if out, err := cmd.CombinedOutput(); string(out) != "from-the-file\nrun\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestSecretsArePrivateAndKept(t *testing.T) {
	s := installed(t, Systemd)
	if info, err := os.Stat(s.Secrets); err != nil || info.Mode() != 0o600 {
		t.Fatalf("%v, %v", info, err)
	}
	if err := os.WriteFile(s.Secrets, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []func() error{s.Install, s.Uninstall} {
		if err := step(); err != nil || read(t, s.Secrets) != "mine" {
			t.Errorf("the secrets are %q, %v", read(t, s.Secrets), err)
		}
	}
	if _, err := os.Stat(s.File); err == nil {
		t.Error("the unit is still there")
	}
}

func TestAPathCannotAddALine(t *testing.T) {
	for _, root := range []string{"/a\nExecStartPre=/bin/false", `/a\`, "/a "} {
		s, err := For(Systemd, root)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := s.Print(&out); err == nil || !strings.HasPrefix(err.Error(), "a service cannot be given") || out.Len() > 0 {
			t.Errorf("%q gave %v:\n%s", root, err, &out)
		}
	}
}

func TestCheckoutsOfOneNameGetTwoServices(t *testing.T) {
	if a, b := nameFor("/a/my app"), nameFor("/b/my app"); a == b || !strings.HasPrefix(a, "sentinel-my-app-") {
		t.Errorf("got %s and %s", a, b)
	}
}
