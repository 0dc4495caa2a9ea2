package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sentinel/dispatch/mirror"
	"sentinel/dispatch/workspace"
	"sentinel/internal/git"
	"sentinel/internal/git/gittest"
	"sentinel/internal/redact"
)

const (
	branch = "sentinel/1-fix"
	secret = "a-decoy-secret"
)

// world is a person's checkout, its origin and sentinel's mirror of that.
type world struct {
	*mirror.Mirror
	t              testing.TB
	person, origin *gittest.Repo
	options        mirror.Options
}

func newWorld(t testing.TB) *world {
	gittest.Home(t, "")
	person, state := gittest.New(t, gittest.Files{"a.txt": "one\n"}), t.TempDir()
	w := &world{t: t, person: person, origin: person.Origin()}
	w.options = mirror.Options{
		Dir: filepath.Join(state, "mirror.git"), KeyFile: filepath.Join(state, "signing_key"),
		Origin: w.origin.Dir, Checkout: person.Dir, Secrets: redact.New(secret),
	}
	w.restart()
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) restart() {
	w.t.Helper()
	var err error
	w.Mirror, err = mirror.Open(w.options)
	w.must(err)
}

// base refreshes, and returns the tip of the default branch.
func (w *world) base() string {
	w.t.Helper()
	w.must(w.Refresh(w.t.Context()))
	_, commit := w.Default()
	return commit
}

// propose plays a run that writes files on top of parent.
func (w *world) propose(parent string, files gittest.Files) mirror.Proposal {
	w.t.Helper()
	dir := w.t.TempDir()
	store, err := workspace.NewStore(dir, w.Dir())
	w.must(err)
	script := "commit refs/heads/work\nmark :1\ncommitter <> 0 +0000\ndata 0\nfrom " + parent + "\n"
	for name, content := range files {
		script += fmt.Sprintf("M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	p := mirror.Proposal{ID: "run-1", Bundle: filepath.Join(dir, "bundle"), Parent: parent, Message: "Fix it", At: time.Unix(1_700_000_000, 0)}
	p.Commit, err = git.Bare(dir).Feed(w.t.Context(), strings.NewReader(script+"\nget-mark :1\n"), "fast-import", "--quiet")
	w.must(err)
	w.must(store.Bundle(w.t.Context(), p.Bundle, parent, p.Commit))
	return p
}

func (w *world) accept(p mirror.Proposal) string {
	w.t.Helper()
	commit, err := w.Accept(w.t.Context(), p)
	w.must(err)
	return commit
}

// publish pushes a commit marked [skip ci] on top of parent.
func (w *world) publish(parent, expected, content string) string {
	w.t.Helper()
	p := w.propose(parent, gittest.Files{"a.txt": content})
	p.SkipCI = true
	commit := w.accept(p)
	w.must(w.Push(w.t.Context(), branch, commit, expected))
	return commit
}

// personCommits adds a person's commit to sentinel's branch.
func (w *world) personCommits() string {
	w.t.Helper()
	w.person.Git("pull", "--ff-only", "origin", branch)
	commit := w.person.Commit("By hand", gittest.Files{"hand.txt": "mine\n"})
	w.person.Git("push", "origin", "HEAD:"+branch)
	return commit
}

func TestRefreshFollowsTheOrigin(t *testing.T) {
	w := newWorld(t)
	w.person.Git("push", "origin", "HEAD:refs/heads/topic")
	w.base()
	if tip, _ := w.Tip("topic"); tip != w.person.Head() {
		t.Errorf("topic = %q", tip)
	}
	next := w.person.Commit("Next", nil)
	w.person.Git("push", "origin", "main", ":topic", "HEAD:refs/heads/main-2")
	w.origin.Git("branch", "topic/nested", next)
	w.origin.Git("branch", "-m", "main", "trunk")
	w.base()
	w.restart()
	if name, commit := w.Default(); name != "trunk" || commit != next {
		t.Errorf("default = %s at %s, want trunk at %s", name, commit, next)
	}
	if _, ok := w.Tip("topic"); ok {
		t.Error("a deleted branch is still there")
	}
}

func TestEmptyOriginThenOneWhoseHeadNamesNothing(t *testing.T) {
	w := newWorld(t)
	w.origin.Git("update-ref", "-d", "refs/heads/main")
	if err := w.Refresh(t.Context()); !errors.Is(err, mirror.ErrEmpty) {
		t.Errorf("got %v", err)
	}
	w.person.Git("push", "origin", "HEAD:refs/heads/develop")
	if w.base() != w.person.Head() {
		t.Error("the only branch is not the default")
	}
}

func TestRefreshIsSharedButNeverOlderThanTheCall(t *testing.T) {
	w := newWorld(t)
	var hold atomic.Bool
	entered, release := make(chan struct{}), make(chan struct{})
	w.options.Origin = w.origin.Serve(func(rw http.ResponseWriter, req *http.Request, git http.Handler) {
		git.ServeHTTP(rw, req)
		if req.Method == http.MethodPost && hold.CompareAndSwap(true, false) {
			close(entered)
			<-release
		}
	})
	w.restart()
	w.base()
	hold.Store(true)
	var callers sync.WaitGroup
	callers.Go(func() { _ = w.Refresh(t.Context()) })
	<-entered
	next := w.person.Commit("Next", nil)
	w.person.Git("push", "origin", "main")
	for range 4 {
		callers.Go(func() {
			err := w.Refresh(t.Context())
			if _, got := w.Default(); got != next {
				t.Errorf("got %s, %v; want %s", got, err, next)
			}
		})
	}
	close(release)
	callers.Wait()
}

func TestRecoversFromWhatACrashLeaves(t *testing.T) {
	w := newWorld(t)
	w.base()
	for name, leftovers := range map[string]gittest.Files{
		"half made":     {"config": "[co", "HEAD": ""},
		"ref lock":      {"refs/heads/main.lock": ""},
		"packing locks": {"packed-refs.lock": "", "packed-refs.new": "", "objects/pack/tmp_pack_x": "PACK"},
	} {
		gittest.At(t, w.Dir()).Write(leftovers)
		next := w.origin.Git("commit-tree", "-p", "main", "-m", name, "main^{tree}")
		w.origin.Git("update-ref", "refs/heads/main", next)
		w.restart()
		if got := w.base(); got != next {
			t.Errorf("%s: got %s, want %s", name, got, next)
		}
	}
}

func TestPacksAreMergedUnderWorkThatWaitsToBePushed(t *testing.T) {
	w := newWorld(t)
	base, commits := w.base(), make([]string, 12)
	var runs errgroup.Group
	for i := range commits {
		p := w.propose(base, gittest.Files{"a.txt": fmt.Sprint(i)})
		runs.Go(func() (err error) {
			commits[i], err = w.Accept(t.Context(), p)
			return err
		})
	}
	w.must(runs.Wait())
	if packs, _ := filepath.Glob(filepath.Join(w.Dir(), "objects/pack/*.pack")); len(packs) >= len(commits) {
		t.Errorf("left %d packs", len(packs))
	}
	gittest.At(t, w.Dir()).Git(append([]string{"fsck"}, commits...)...)
	w.must(w.Push(t.Context(), branch, commits[0], ""))
}

func TestTidyRemovesOnlyAbandonedScratch(t *testing.T) {
	w := newWorld(t)
	old, err := w.Scratch()
	w.must(errors.Join(err, os.Chtimes(old, time.Time{}, time.Unix(1, 0))))
	inUse, err := w.Scratch()
	w.must(errors.Join(err, w.Tidy(t.Context())))
	if left, _ := filepath.Glob(filepath.Join(w.Dir(), "scratch-*")); len(left) != 1 || left[0] != inUse {
		t.Errorf("left %v", left)
	}
}

func TestTokenReachesTheSiteOfTheAPI(t *testing.T) {
	w := newWorld(t)
	w.options.Token = func(context.Context) (string, error) { return secret, nil }
	w.options.Origin = w.origin.Serve(func(rw http.ResponseWriter, req *http.Request, git http.Handler) {
		if _, password, _ := req.BasicAuth(); password != secret {
			rw.WriteHeader(http.StatusUnauthorized)
			return
		}
		git.ServeHTTP(rw, req)
	})
	w.restart()
	if err := w.Refresh(t.Context()); err == nil || mirror.Permanent(err) {
		t.Errorf("a host that is not GitHub's: got %v, want a failure worth retrying", err)
	}
	w.options.API = strings.TrimSuffix(w.options.Origin, "origin.git") + "api/v3/"
	w.restart()
	w.publish(w.base(), "", "two\n")
	if out, err := exec.Command("grep", "-rl", "-e", secret, "-e", "Authorization", w.Dir()).Output(); err == nil {
		t.Errorf("the token is in %s", out)
	}
}
