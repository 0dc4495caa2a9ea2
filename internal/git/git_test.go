package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinel/internal/git"
	"sentinel/internal/git/gittest"
)

func TestRunIgnoresTheOperatorsEnvironment(t *testing.T) {
	gittest.Home(t, "[user]\n\tname = Operator\n")
	repo, other := gittest.New(t, gittest.Files{"a": "1"}), gittest.New(t, gittest.Files{"a": "2"})
	t.Setenv("GIT_DIR", filepath.Join(other.Dir, ".git"))

	if out, err := (git.Repo{Dir: repo.Dir}).Run(t.Context(), "config", "user.name"); git.ExitCode(err) != 1 {
		t.Errorf("user.name = %q, %v; want it unset", out, err)
	}
	operator := git.Operator(repo.Dir)
	if out, _ := operator.Run(t.Context(), "config", "user.name"); out != "Operator" {
		t.Errorf("the operator's user.name = %q", out)
	}
	if out, _ := operator.Run(t.Context(), "rev-parse", "HEAD"); out != repo.Head() {
		t.Errorf("HEAD = %q; GIT_DIR must not choose the repository", out)
	}
}

func TestErrorQuotesGit(t *testing.T) {
	_, err := git.Repo{Dir: t.TempDir()}.Run(t.Context(), "log")
	if err == nil || !strings.HasPrefix(err.Error(), "git log: fatal: not a git repository") {
		t.Errorf("got %v", err)
	}
}

func TestWrittenRepositoryPassesFsck(t *testing.T) {
	dir := t.TempDir()
	if err := git.NewLayout().Write(dir, "."); err != nil {
		t.Fatal(err)
	}
	tree, err := git.WriteObject(dir, "tree", nil)
	if err != nil {
		t.Fatal(err)
	}
	commit, err := git.WriteObject(dir, "commit", git.Commit{Tree: tree, Message: "odd\x00 \xff\n\n", At: time.Time{}}.Encode())
	if err != nil {
		t.Fatal(err)
	}
	repo := gittest.At(t, dir)
	repo.Git("fsck", "--strict", commit)
	if got := repo.Git("log", "--format=%cn|%s", commit); got != "sentinel|odd \uFFFD" {
		t.Errorf("got %q", got)
	}
}

func TestLayoutFollowsNoLinkOut(t *testing.T) {
	parent, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(parent, ".git")); err != nil {
		t.Fatal(err)
	}
	err := git.NewLayout().Write(parent, ".git")
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("wrote %v, with error %v", written, err)
	}
}
