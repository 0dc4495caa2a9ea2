package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/internal/config"
	"sentinel/internal/folder"
	"sentinel/internal/testenv"
)

// machine is a made-up user's files, all of them decoys, under one folder.
type machine struct {
	testing.TB
	root, home, checkout, state, work string
	options                           Options
}

func newMachine(t testing.TB) *machine {
	t.Helper()
	testenv.Tool(t, "bwrap")
	// Not t.TempDir: sockets need a short path, and caches are hard to remove.
	root, err := os.MkdirTemp("", "box")
	must(t, err)
	t.Cleanup(func() { must(t, folder.Remove(root)) })
	m := &machine{TB: t, root: root, home: root + "/home", checkout: root + "/home/project", state: root + "/home/.local/state/sentinel, a b"}
	m.work = m.state + "/runs/1/work"
	m.write(m.work+"/README", "hello")
	m.write(m.checkout+"/notes", "decoy")
	m.options = Options{
		Env: []string{"HOME=" + m.home, "PATH=/usr/bin:/bin"},
		Dir: m.state + "/runs/1/scratch", CacheDir: m.state + "/cache", Hide: []string{m.state, m.checkout},
	}
	return m
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes a file, which is executable if it is a script, and returns its path.
func (m *machine) write(path, content string) string {
	m.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	must(m, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m, os.WriteFile(path, []byte(content), mode))
	return path
}

func (m *machine) link(path, target string) {
	m.Helper()
	must(m, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m, os.Symlink(target, path))
}

func (m *machine) onPath(dirs ...string) {
	m.options.Env = append(m.options.Env, "PATH="+strings.Join(dirs, ":")+":/usr/bin:/bin")
}

// wrap sets a wrapper that confines nothing.
func (m *machine) wrap() { m.options.Config.Command = "env WRAPPED={{worktree}}" }

// eachKind runs a test with the built-in sandbox, a wrapper and none.
func eachKind(t *testing.T, test func(*testing.T, *machine)) {
	for name, choose := range map[string]func(*machine){
		"built-in": func(*machine) {},
		"wrapper":  (*machine).wrap,
		"none":     func(m *machine) { m.options.Config.Command = config.NoSandbox },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			choose(m)
			test(t, m)
		})
	}
}

// box runs scripted agents.
type box struct {
	*Sandbox
	m *machine
}

func (m *machine) open() box {
	m.Helper()
	s, err := New(m.options)
	must(m, err)
	m.Cleanup(func() { must(m, s.Close()) })
	return box{s, m}
}

func (b box) script(role Role, script string, args ...string) *exec.Cmd {
	return b.Command(b.m.Context(), role, b.m.work, append([]string{"sh", "-ec", script, "sh"}, args...)...)
}

// run returns the output of a script that must succeed.
func (b box) run(role Role, script string, args ...string) string {
	b.m.Helper()
	out, err := b.script(role, script, args...).CombinedOutput()
	if err != nil {
		b.m.Fatalf("%s: %s: %v\n%s", role, script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (b box) expect(role Role, want, script string, args ...string) {
	b.m.Helper()
	if got := b.run(role, script, args...); got != want {
		b.m.Errorf("%s: %s\ngot  %q\nwant %q", role, script, got, want)
	}
}

func (b box) cannotRead(role Role, paths ...string) {
	b.m.Helper()
	b.expect(role, "", `for f; do if [ -n "$(cat "$f" 2>/dev/null)" ]; then echo "read $f"; fi; done`, paths...)
}

func (b box) cannotWrite(role Role, paths ...string) {
	b.m.Helper()
	b.expect(role, "", `for f; do if (echo x >>"$f") 2>/dev/null; then echo "wrote $f"; fi; done`, paths...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
