package verify_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify"
	"sentinel/internal/config"
	"sentinel/internal/git/gittest"
	"sentinel/internal/redact"
	"sentinel/internal/scope"
)

var honestFix = scenario{change: with(shellFix, shellNewTest), want: proven}

// onProgress calls a function with each line of progress.
type onProgress func(line string)

func (f onProgress) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestNoCommandsMeansNoCheckout(t *testing.T) {
	t.Parallel()
	for _, s := range []scenario{honestFix, {proof: verdict.ProveFailure, change: shellNewTest}} {
		s.setup, s.want, s.says = "false", verdict.Unverified, "No test command"
		r := project{files: shell.files}.request(t, s)
		e := grade(t, r)
		s.expect(t, e)
		if _, err := os.Stat(r.Dir); err == nil || len(e.Files) != len(s.change) {
			t.Errorf("checked out: %v; files: %q", err == nil, e.Files)
		}
		if (s.proof == verdict.ProveFailure) != strings.Contains(e.TestDiff, `+[ "$(add 2 2)" = 4 ]`) {
			t.Errorf("proof %q has the diff %q", s.proof, e.TestDiff)
		}
	}
}

func TestConcurrentRunsShareTheBase(t *testing.T) {
	t.Parallel()
	mirror, commits := history(t, shell.files, honestFix.change)
	shared := verify.Request{
		CacheDir: t.TempDir(), Base: commits[0], Parent: commits[0], Commit: commits[1],
		Proof: verdict.ProveFix, Commands: config.Commands{Test: []string{shell.test}},
	}
	var mu sync.Mutex
	baseRuns := 0
	shared.Progress = onProgress(func(line string) {
		mu.Lock()
		defer mu.Unlock()
		baseRuns += strings.Count(line, "test on the base:")
	})
	round := func(runs, want int) {
		t.Helper()
		var all sync.WaitGroup
		for range runs {
			r := shell.equip(t, shared, mirror)
			all.Go(func() {
				if e, err := verify.Run(t.Context(), r); err != nil || e.Grade != proven || e.Checks[1].Tree != verdict.BaseTree {
					t.Errorf("got %+v, %v", e, err)
				}
			})
		}
		all.Wait()
		if baseRuns != want {
			t.Fatalf("the base ran %d times, want %d", baseRuns, want)
		}
	}
	round(3, 1)
	for _, file := range must[[]string](t)(filepath.Glob(filepath.Join(shared.CacheDir, "base", "*.json"))) {
		if err := os.WriteFile(file, []byte(`{"Comm`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	round(1, 2)
	for _, file := range must[[]string](t)(filepath.Glob(filepath.Join(shared.CacheDir, "base", "*"))) {
		if err := os.Chtimes(file, time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	round(1, 3)
	shared.Commands.Setup = []string{"true"}
	round(1, 4)
}

func TestFollowUpIsJudgedWithEarlierWork(t *testing.T) {
	t.Parallel()
	// The earlier work is outside the scope.
	mirror, commits := history(t, shell.files, shellNewTest, shellFix)
	honestFix.expect(t, grade(t, shell.equip(t, verify.Request{
		CacheDir: t.TempDir(), Base: commits[0], Parent: commits[1], Commit: commits[2],
		Proof: verdict.ProveFix, Commands: config.Commands{Test: []string{shell.test}}, Scope: scope.Scope{Paths: []string{"calc.sh"}},
	}, mirror)))
}

func TestAFullDiskIsNotRememberedOfTheBase(t *testing.T) {
	t.Parallel()
	r := shell.request(t, scenario{change: shellFix, test: "echo 'write: No space left on device'; false"})
	grade(t, r)
	if kept := must[[]string](t)(filepath.Glob(filepath.Join(r.CacheDir, "base", "*.json"))); len(kept) > 0 {
		t.Errorf("kept %s", kept)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	t.Run("size", func(t *testing.T) {
		s := scenario{change: files{"big.txt": strings.Repeat("line\n", 1000)}, says: "max_change_kb"}
		r := shell.request(t, s)
		r.Limits.MaxChangeBytes = 1 << 10
		s.expect(t, grade(t, r))
	})
	t.Run("time", func(t *testing.T) {
		s := scenario{change: shellFix, test: "sleep 3600", says: "timed out"}
		r := shell.request(t, s)
		r.Limits.Timeout = 500 * time.Millisecond
		s.expect(t, grade(t, r))
	})
	t.Run("output", func(t *testing.T) {
		const secret = "hunter2-hunter2-hunter2"
		s := scenario{change: shellFix, test: "grep -q -e - calc.sh || { seq 2000; echo FAIL: " + secret + "; seq 30000; echo the end; exit 3; }", says: "exit 3"}
		r := shell.request(t, s)
		r.Secrets = redact.New(secret)
		e := grade(t, r)
		s.expect(t, e)
		if out := e.Checks[0].Output; len(out) > 7<<10 || !strings.Contains(out, "FAIL: ") || !strings.HasSuffix(out, "the end") || strings.Contains(out+e.Cause, secret) {
			t.Errorf("kept %d bytes: %.2000s", len(out), out)
		}
	})
}

func TestFaultsOfTheMachineAreErrors(t *testing.T) {
	t.Parallel()
	r := shell.request(t, scenario{change: shellFix, setup: "echo no network; false"})
	if _, err := verify.Run(t.Context(), r); err == nil || !strings.Contains(err.Error(), "no network") {
		t.Errorf("a set-up that fails on the base too gave %v", err)
	}
	for _, command := range []string{"no-such-runner", "/usr/bin/python3 -m no_such_runner", "make test"} {
		r = shell.request(t, scenario{base: files{"Makefile": "test:\n\tno-such-runner\n"}, change: shellFix, test: command})
		if _, err := verify.Run(t.Context(), r); !errors.Is(err, verify.ErrCannotStart) {
			t.Errorf("%s, with its program missing, gave %v", command, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r = shell.request(t, scenario{change: shellFix, test: "sleep 3600"})
	r.Progress = onProgress(func(string) { cancel() })
	if _, err := verify.Run(ctx, r); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestInstallingTheTestProgramTakesEffectAtOnce(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	p := project{files: shell.files, test: bin + "/check test.sh", sandbox: config.Sandbox{Read: []string{bin}}}
	r := p.request(t, honestFix)
	if _, err := verify.Run(t.Context(), r); err == nil {
		t.Fatal("a missing program gave no error")
	}
	if err := os.Symlink("/bin/sh", bin+"/check"); err != nil {
		t.Fatal(err)
	}
	honestFix.expect(t, grade(t, r))
}

func TestFeedback(t *testing.T) {
	e := verdict.Evidence{Cause: "It broke.", Warnings: []string{"Mind the gap."}, Checks: []verdict.Check{
		{Kind: verdict.Test, Tree: verdict.ResultTree, Command: "make test", Detail: "exit 2", Output: "first try"},
		{Kind: verdict.Test, Tree: verdict.BaseTree, Command: "make test", Detail: "exit 2", Output: "on the base"},
		{Kind: verdict.Lint, Tree: verdict.ResultTree, Command: "make lint", Passed: true, Output: "all clean"},
		{Kind: verdict.Test, Tree: verdict.ResultTree, Command: "make test", Detail: "exit 2", Output: "```\nwant 4"},
	}}
	got := verify.Feedback(e)
	for part, wanted := range map[string]bool{
		"It broke.": true, "- Mind the gap.": true, "`make test` failed (exit 2)": true, "````text\n```\nwant 4\n````": true,
		"first try": false, "on the base": false, "all clean": false,
	} {
		if strings.Contains(got, part) != wanted {
			t.Errorf("%q wanted: %v, in:\n%s", part, wanted, got)
		}
	}
}

// BenchmarkOwnShare proves a fix in a repository of 5,000 files, from a cold
// start. Its commands take no time, so all that it measures is sentinel's: the
// checkouts, the sandbox and the judging. The floor is one git clone.
func BenchmarkOwnShare(b *testing.B) {
	padding := files{}
	for i := range 5000 {
		padding[fmt.Sprintf("src/p%d/f%d.txt", i%100, i)] = strings.Repeat(fmt.Sprintln("line of file", i), 50)
	}
	mirror, commits := history(b, with(shell.files, padding), honestFix.change)
	var own, floor time.Duration
	for b.Loop() {
		r := project{}.equip(b, verify.Request{
			CacheDir: b.TempDir(), Base: commits[0], Parent: commits[0], Commit: commits[1],
			Proof: verdict.ProveFix, Commands: config.Commands{Test: []string{shell.test}},
		}, mirror)
		start := time.Now()
		if e := grade(b, r); e.Grade != proven {
			b.Fatal(e.Cause)
		}
		own += time.Since(start)
		start = time.Now()
		gittest.At(b, mirror).Git("clone", "-q", "--shared", ".", b.TempDir())
		floor += time.Since(start)
	}
	b.ReportMetric(float64(own.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(own)/float64(floor), "x-clone")
}
