// Package gittest makes real repositories for tests. Any failure ends the test.
package gittest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"sentinel/internal/git"
)

// Files maps slash-separated paths to contents. A file that starts with "#!" is
// executable.
type Files = map[string]string

// Repo is a repository that a person named Pat works in.
type Repo struct {
	Dir string
	t   testing.TB
}

// At returns the repository that already exists at dir.
func At(t testing.TB, dir string) *Repo { return &Repo{Dir: dir, t: t} }

// New returns a checkout of main with one commit of files, or with no commit if
// files is nil.
func New(t testing.TB, files Files) *Repo {
	t.Helper()
	r := At(t, t.TempDir())
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	r.keepStill(".git")
	if files != nil {
		r.Commit("Start", files)
	}
	return r
}

// keepStill turns off git's housekeeping, which may still be writing in the
// background when a test's folder is removed.
func (r *Repo) keepStill(gitDir string) {
	r.t.Helper()
	name := filepath.Join(gitDir, "config")
	config, err := os.ReadFile(filepath.Join(r.Dir, name))
	if err != nil {
		r.t.Fatal(err)
	}
	r.Write(Files{name: string(config) + "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[receive]\n\tautogc = false\n"})
}

// Git runs git and returns its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := git.Repo{Dir: r.Dir, Env: []string{
		"GIT_AUTHOR_NAME=Pat", "GIT_AUTHOR_EMAIL=pat@example.com",
		"GIT_COMMITTER_NAME=Pat", "GIT_COMMITTER_EMAIL=pat@example.com",
	}}.Run(r.t.Context(), args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// Write puts files in the working tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(r.Dir, name), os.FileMode(0o644)
		if len(content) > 1 && content[:2] == "#!" {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		// A child forked meanwhile would hold a script open, and keep it from being run.
		syscall.ForkLock.RLock()
		err := os.WriteFile(path, []byte(content), mode)
		syscall.ForkLock.RUnlock()
		if err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files, commits the whole working tree and returns the commit.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Head()
}

// Head returns the current commit.
func (r *Repo) Head() string {
	r.t.Helper()
	return r.Git("rev-parse", "HEAD")
}

// Bare returns a bare copy, which also serves as a workspace's mirror.
func (r *Repo) Bare() *Repo {
	r.t.Helper()
	bare := At(r.t, filepath.Join(r.t.TempDir(), "origin.git"))
	r.Git("clone", "--quiet", "--bare", "--template=", ".", bare.Dir)
	bare.keepStill(".")
	return bare
}

// Origin returns a bare copy, and makes it the remote named origin.
func (r *Repo) Origin() *Repo {
	r.t.Helper()
	bare := r.Bare()
	r.Git("remote", "add", "origin", bare.Dir)
	return bare
}

// Home gives the test an operator of its own, whose ~/.gitconfig holds config.
// It returns that home folder.
func Home(t testing.TB, config string) string {
	home := At(t, t.TempDir())
	home.Write(Files{".gitconfig": config})
	t.Setenv("HOME", home.Dir)
	t.Setenv("XDG_CONFIG_HOME", home.Dir)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home.Dir, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home.Dir
}
