package verify_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify"
	"sentinel/dispatch/workspace"
	"sentinel/internal/config"
	"sentinel/internal/git"
	"sentinel/internal/git/gittest"
)

type files = gittest.Files

// gone, as a file's content, deletes it.
const gone = "\x00"

const (
	proven   = verdict.Proven
	tested   = verdict.Tested
	rejected = verdict.Grade("")
)

// project is a small repository whose add function subtracts.
type project struct {
	files   files
	test    string
	sandbox config.Sandbox
}

// unconfined is for the many scenarios that differ only in how they are judged.
var unconfined = config.Sandbox{Command: config.NoSandbox}

// scenario is one change that an agent might hand in, and its right grade.
type scenario struct {
	name string
	// base is laid over the project's files, and change over that.
	base, change files
	// left is in the checkout's folder beforehand, and in no commit.
	left       files
	proof      verdict.Proof
	test, lint string
	setup      string
	named      []string

	want verdict.Grade
	// says is in the cause or a warning, and ran in a command.
	says, ran string
	// trees lists the checks in order, and shows the tests that are the proof, if set.
	trees, shows string
}

func with(layers ...files) files {
	all := files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// history makes a repository with a commit for each layer. The same layers give
// the same commits, so scenarios can share what is known of their base.
func history(t testing.TB, layers ...files) (gitDir string, commits []string) {
	t.Helper()
	var stream strings.Builder
	for i, layer := range layers {
		fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter Pat <pat@example.com> 0 +0000\ndata 0\n", i+1)
		for name, content := range layer {
			switch {
			case content == gone:
				fmt.Fprintf(&stream, "D %s\n", name)
			case strings.HasPrefix(content, "#!"):
				fmt.Fprintf(&stream, "M 755 inline %s\ndata %d\n%s\n", name, len(content), content)
			default:
				fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
			}
		}
		fmt.Fprintf(&stream, "\nget-mark :%d\n", i+1)
	}
	gitDir, layout := t.TempDir(), git.NewLayout()
	layout["config"] += "[fastimport]\n\tunpackLimit = 0\n[core]\n\tfsync = none\n"
	if err := layout.Write(gitDir, "."); err != nil {
		t.Fatal(err)
	}
	return gitDir, strings.Fields(must[string](t)(git.Bare(gitDir).Feed(t.Context(), strings.NewReader(stream.String()), "fast-import", "--quiet")))
}

// request commits a scenario, and returns the request that verifies it.
func (p project) request(t testing.TB, s scenario) verify.Request {
	t.Helper()
	mirror, commits := history(t, with(p.files, s.base), s.change)
	r := verify.Request{
		CacheDir: t.TempDir(), Base: commits[0], Parent: commits[0], Commit: commits[1],
		Proof: s.proof, Named: s.named, Limits: config.Verifying{Timeout: 10 * time.Minute},
		Commands: config.Commands{Setup: lines(s.setup), Lint: lines(s.lint), Test: lines(s.test)},
	}
	if s.test == "" {
		r.Commands.Test = lines(p.test)
	}
	if r.Proof == "" {
		r.Proof = verdict.ProveFix
	}
	return p.equip(t, r, mirror)
}

// equip gives a request a store, a sandbox and a folder of its own.
func (p project) equip(t testing.TB, r verify.Request, mirror string) verify.Request {
	dir := t.TempDir()
	r.Dir = filepath.Join(dir, "checkout")
	r.Store = must[*workspace.Store](t)(workspace.NewStore(filepath.Join(dir, "store"), mirror))
	r.Sandbox = must[*sandbox.Sandbox](t)(sandbox.New(sandbox.Options{
		Config: p.sandbox, Env: sandbox.Environ(p.sandbox, os.Environ()),
		Dir: filepath.Join(dir, "scratch"), Read: []string{filepath.Join(mirror, "objects")},
	}))
	t.Cleanup(func() {
		if err := r.Sandbox.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func lines(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == '\n' }) }

func grade(t testing.TB, r verify.Request) verdict.Evidence {
	t.Helper()
	return must[verdict.Evidence](t)(verify.Run(t.Context(), r))
}

func (p project) play(t *testing.T, scenarios []scenario) {
	t.Parallel()
	cache := t.TempDir()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := p.request(t, s)
			r.CacheDir = cache
			gittest.At(t, r.Dir).Write(s.left)
			s.expect(t, grade(t, r))
		})
	}
}

func (s scenario) expect(t *testing.T, e verdict.Evidence) {
	t.Helper()
	var trees []string
	var story strings.Builder
	for _, c := range e.Checks {
		trees = append(trees, string(c.Tree))
		fmt.Fprintf(&story, "\n== %s on %s: %s %s\n%s", c.Kind, c.Tree, c.Command, c.Detail, c.Output)
	}
	said := e.Cause + "\n" + strings.Join(e.Warnings, "\n")
	ran := s.ran == "" || slices.ContainsFunc(e.Checks, func(c verdict.Check) bool { return c.Command == s.ran || strings.HasSuffix(c.Command, " "+s.ran) })
	if e.Grade != s.want || !strings.Contains(said, s.says) || !ran || s.trees != "" && s.trees != strings.Join(trees, ", ") {
		t.Errorf("want %q, saying %q, running %q on %q\ngot %q: %s%s", s.want, s.says, s.ran, s.trees, e.Grade, said, &story)
	}
	if (e.Grade == proven) != (len(e.Tests) > 0) || s.shows != "" && s.shows != strings.Join(e.Tests, ", ") {
		t.Errorf("grade %q with the tests %q", e.Grade, e.Tests)
	}
}
