package workspace_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git"
	"sentinel/internal/git/gittest"
)

// largeMirror returns a packed repository of files of about 1 KB, and its tip.
func largeMirror(b *testing.B, files int) (dir, tip string) {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Pat <pat@example.com> 0 +0000\ndata 0\n")
	for i := range files {
		content := strings.Repeat(fmt.Sprintf("line of file %d\n", i), 60)
		fmt.Fprintf(&stream, "M 100644 inline d%d/f%d\ndata %d\n%s\n", i/50, i, len(content), content)
	}
	mirror := gittest.New(b, nil).Bare()
	if _, err := git.Bare(mirror.Dir).Feed(b.Context(), strings.NewReader(stream.String()), "fast-import", "--depth=0"); err != nil {
		b.Fatal(err)
	}
	return mirror.Dir, mirror.Git("rev-parse", "main")
}

// againstClone reports the time of measured as a multiple of a plain checkout's.
func againstClone(b *testing.B, mirror string, measured func()) {
	var floor time.Duration
	for b.Loop() {
		measured()
		b.StopTimer()
		start := time.Now()
		gittest.At(b, b.TempDir()).Git("clone", "--quiet", "--shared", "--branch=main", mirror, ".")
		floor += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(floor), "x-clone")
}

func BenchmarkCreate(b *testing.B) {
	for _, files := range []int{50, 5000, 50000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			mirror, tip := largeMirror(b, files)
			againstClone(b, mirror, func() { create(b, mirror, tip, "") })
		})
	}
}

func BenchmarkCapture(b *testing.B) {
	mirror, tip := largeMirror(b, 5000)
	w := create(b, mirror, tip, "")
	againstClone(b, mirror, func() {
		if _, err := w.Trusted().Inspect(b.Context(), tip, w.work("echo x >>d0/f0"), workspace.Rules{}); err != nil {
			b.Fatal(err)
		}
	})
}

// BenchmarkThreeTrees checks out what a proof needs: the result, the base, and
// the base with the result's tests.
func BenchmarkThreeTrees(b *testing.B) {
	mirror, tip := largeMirror(b, 5000)
	w := create(b, mirror, tip, "")
	result := w.work("echo fix >d0/f0; echo test >d0/test")
	againstClone(b, mirror, func() {
		dir := filepath.Join(b.TempDir(), "tree")
		tests, err := w.Trusted().Overlay(b.Context(), tip, result, []string{"d0/test"})
		if err != nil {
			b.Fatal(err)
		}
		for _, commit := range []string{result, tests, tip} {
			if err := w.Trusted().Checkout(b.Context(), dir, commit); err != nil {
				b.Fatal(err)
			}
		}
	})
}
