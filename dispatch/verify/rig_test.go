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

// scenario is one change that an agent might hand in, and its right grade.
type scenario struct {
	name string
	// base is laid over the project's files, and change over that.
	base, change files
	proof        verdict.Proof
	test, lint   string
	setup        string
	named        []string

	want verdict.Grade
	// says is in the cause or a warning, and ran in a command.
	says, ran string
	// trees lists the checks in order, if set.
	trees string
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

// request commits a scenario, and returns the request that verifies it.
func (p project) request(t testing.TB, s scenario) verify.Request {
	t.Helper()
	repo := gittest.New(t, with(p.files, s.base))
	base, change := repo.Head(), with(s.change)
	for name, content := range s.change {
		if content == gone {
			repo.Git("rm", "-q", name)
			delete(change, name)
		}
	}
	r := verify.Request{
		CacheDir: t.TempDir(), Base: base, Parent: base, Commit: repo.Commit("Work", change),
		Proof: s.proof, Named: s.named, Limits: config.Verifying{Timeout: 10 * time.Minute},
		Commands: config.Commands{Setup: lines(s.setup), Lint: lines(s.lint), Test: lines(s.test)},
	}
	if s.test == "" {
		r.Commands.Test = lines(p.test)
	}
	if r.Proof == "" {
		r.Proof = verdict.ProveFix
	}
	return p.equip(t, r, filepath.Join(repo.Dir, ".git"))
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
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.expect(t, grade(t, p.request(t, s)))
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
	if (e.Grade == proven) != (len(e.Tests) > 0) {
		t.Errorf("grade %q with the tests %q", e.Grade, e.Tests)
	}
}
