// Package testenv finds and builds the real programs that tests run. A missing
// one fails the test: make test installs them all.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns the path of a system program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%s is missing; run make test, which installs it", name)
	}
	return path
}

// Chromium returns the path of its headless shell or, failing that, of the whole browser.
func Chromium(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("chromium-headless-shell"); err == nil {
		return path
	}
	return Tool(t, "chromium")
}

// Pinned returns the path of a program that .ci/setup installed from npm. It
// never looks at PATH, so that no test runs the machine's own agent.
func Pinned(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), ".tools", "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("the pinned %s is missing; run make test, which installs it", name)
	}
	return path
}

// Build compiles packages, named from the project's root, into dir as they are
// shipped.
func Build(dir string, packages ...string) error {
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir + string(filepath.Separator)}, packages...)...)
	cmd.Dir = Root()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}
