package mirror_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/mirror"
	"sentinel/internal/git/gittest"
)

func TestPublishIsRepeatableAndOwesNothingToTheOperatorsSettings(t *testing.T) {
	w := newWorld(t)
	hooks := gittest.At(t, t.TempDir())
	hooks.Write(gittest.Files{"pre-push": "#!/bin/sh\nexit 1\n"})
	gittest.Home(t, "[user]\nname = Operator\n[commit]\ngpgSign\n[push]\ngpgSign\n[gpg]\nprogram = false\n[core]\nhooksPath = "+hooks.Dir+"\n")
	p := w.propose(w.base(), gittest.Files{"a.txt": "two\n"})
	p.Message = "Fix [Skip CI] " + secret + "\n\nskip-checks: true"
	commit := w.accept(p)
	w.must(w.Push(t.Context(), branch, commit, ""))

	w.restart()
	if again := w.accept(p); again != commit {
		t.Errorf("got %s, then %s", commit, again)
	}
	w.must(w.Push(t.Context(), branch, commit, ""))
	w.origin.Git("fsck", "--strict")
	got := w.origin.Git("log", "-1", "--format=%an %cn %P%n%B", branch) + w.origin.Git("show", branch+":a.txt")
	if want := "sentinel sentinel " + p.Parent + "\nFix (Skip CI) [REDACTED]\n\n(skip-checks) true\n\nSentinel-Run: run-1\ntwo"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRefusedWorkNeverEntersTheMirror(t *testing.T) {
	w := newWorld(t)
	older := w.base()
	w.person.Commit("Next", nil)
	w.person.Git("push", "origin", "main")
	base := w.base()
	stock := gittest.At(t, w.Dir()).Git("count-objects", "-v")
	for want, spoil := range map[string]func(*mirror.Proposal){
		"secrets":        func(p *mirror.Proposal) { *p = w.propose(base, gittest.Files{"a.txt": secret}) },
		"task's paths":   func(p *mirror.Proposal) { p.Scope.Paths = []string{"docs"} },
		"adds more than": func(p *mirror.Proposal) { p.MaxBytes = 2 },
		"not one commit": func(p *mirror.Proposal) { p.Parent = older },
		"no commit":      func(p *mirror.Proposal) { p.Commit = strings.Repeat("1", 40) },
		"commit ids":     func(p *mirror.Proposal) { p.Commit = "--all" },
		"is gone":        func(p *mirror.Proposal) { w.must(os.Remove(p.Bundle)) },
		"starts with":    func(p *mirror.Proposal) { w.must(os.Truncate(p.Bundle, 0)) },
		"cut short":      func(p *mirror.Proposal) { w.must(os.Truncate(p.Bundle, 30)) },
		"malformed":      func(p *mirror.Proposal) { w.must(os.Truncate(p.Bundle, 200)) },
	} {
		p := w.propose(base, gittest.Files{"a.txt": "two\n"})
		spoil(&p)
		if _, err := w.Accept(t.Context(), p); !mirror.Permanent(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	left, _ := filepath.Glob(filepath.Join(w.Dir(), "scratch-*"))
	if got := gittest.At(t, w.Dir()).Git("count-objects", "-v"); got != stock || len(left) > 0 {
		t.Errorf("the mirror changed: %s %v", got, left)
	}
}

func TestPushTouchesOnlySentinelsBranches(t *testing.T) {
	w := newWorld(t)
	base := w.base()
	for _, name := range []string{"main", "sentinel", "sentinel/", "sentinel/../main", "sentinel/*", "sentinel/a:main", "sentinel/a.lock"} {
		if err := w.Push(t.Context(), name, base, ""); !mirror.Permanent(err) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	if err := w.Push(t.Context(), branch, "", base); !mirror.Permanent(err) {
		t.Errorf("a deletion: got %v", err)
	}
}

func TestAPersonsCommitIsNeverOverwritten(t *testing.T) {
	w := newWorld(t)
	first := w.publish(w.base(), "", "two\n")
	theirs := w.personCommits()
	second := w.accept(w.propose(first, gittest.Files{"a.txt": "three\n"}))
	for _, expected := range []string{"", first, theirs} {
		if err := w.Push(t.Context(), branch, second, expected); !errors.Is(err, mirror.ErrMoved) {
			t.Errorf("expecting %q: got %v", expected, err)
		}
	}
	if _, err := w.Unskip(t.Context(), branch, first); !errors.Is(err, mirror.ErrMoved) {
		t.Errorf("Unskip: got %v", err)
	}
	// The first push is repeated after a crash: its work is there.
	w.must(w.Push(t.Context(), branch, first, ""))
	if got := w.origin.Git("rev-parse", branch); got != theirs {
		t.Fatalf("the branch is at %s", got)
	}
	if got, err := w.MergeBase(t.Context(), second, theirs); got != first {
		t.Errorf("MergeBase = %s, %v", got, err)
	}

	_, err := w.Unskip(t.Context(), branch, w.publish(theirs, theirs, "four\n"))
	w.must(err)
	if got := w.origin.Git("rev-parse", branch+"^"); got != theirs {
		t.Errorf("Unskip rewrote their commit to %s", got)
	}
}

func TestUnskipKeepsTreesAndDropsEveryMark(t *testing.T) {
	w := newWorld(t)
	base := w.base()
	first := w.publish(base, "", "two\n")
	second := w.publish(first, first, "three\n")
	if n := strings.Count(w.origin.Git("log", branch), "[skip ci]"); n != 2 {
		t.Fatalf("%d marks before", n)
	}
	trees := w.origin.Git("log", "--format=%T", branch)
	tip, err := w.Unskip(t.Context(), branch, second)
	w.must(err)
	for _, from := range []string{second, tip} {
		if again, err := w.Unskip(t.Context(), branch, from); again != tip {
			t.Errorf("again: %s, %v; want %s", again, err, tip)
		}
	}
	if log := w.origin.Git("log", branch); strings.Contains(log, "skip") || !strings.Contains(log, tip) || w.origin.Git("log", "--format=%T", branch) != trees {
		t.Errorf("after:\n%s", log)
	}
	if unsigned, err := w.VerifySignatures(t.Context(), base, tip); len(unsigned) > 0 || err != nil {
		t.Errorf("unsigned: %v, %v", unsigned, err)
	}
}

func TestPushFailures(t *testing.T) {
	w := newWorld(t)
	w.options.Origin = w.origin.Serve(func(rw http.ResponseWriter, req *http.Request, git http.Handler) {
		if gittest.IsPush(req) {
			gittest.LoseReply(rw, req, git)
			return
		}
		git.ServeHTTP(rw, req)
	})
	w.restart()
	commit := w.accept(w.propose(w.base(), gittest.Files{"a.txt": "two\n"}))
	if err := w.Push(t.Context(), branch, commit, ""); err == nil || mirror.Permanent(err) {
		t.Errorf("a lost reply: got %v", err)
	}
	w.must(w.Push(t.Context(), branch, commit, ""))

	w.options.Origin = w.origin.Dir
	w.restart()
	w.origin.Write(gittest.Files{"hooks/pre-receive": "#!/bin/sh\necho 'house rule'\nexit 1\n"})
	if err := w.Push(t.Context(), "sentinel/2-fix", commit, ""); !mirror.Permanent(err) || !strings.Contains(err.Error(), "house rule") {
		t.Errorf("a rule: got %v", err)
	}
}

func BenchmarkAcceptAndPush(b *testing.B) {
	w := newWorld(b)
	p := w.propose(w.base(), gittest.Files{"a.txt": "two\n"})
	var floor time.Duration
	for b.Loop() {
		p.ID += "x"
		commit := w.accept(p)
		w.must(w.Push(b.Context(), "sentinel/"+commit, commit, ""))

		b.StopTimer()
		start := time.Now()
		w.person.Git("push", "origin", "HEAD:refs/heads/"+w.person.Commit("By hand", gittest.Files{"a.txt": commit}))
		floor += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(floor), "x-commit-and-push")
}
