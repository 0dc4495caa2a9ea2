package journal

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func count(t *testing.T, j Journal) int {
	t.Helper()
	entries, err := j.Entries()
	must(t, err)
	return len(entries)
}

func drift(t *testing.T, j Journal, id string) (n int) {
	t.Helper()
	must(t, j.Update(id, func(s *Session) { n = s.Drift }))
	return n
}

func TestParallelCallsLoseNothingAndStayPrivate(t *testing.T) {
	j := In(t.TempDir())
	var wg sync.WaitGroup
	for range 40 {
		wg.Go(func() {
			must(t, j.Record(Entry{Type: Denial}))
			must(t, j.Update("../odd/id", func(s *Session) { s.Drift++ }))
		})
	}
	wg.Wait()
	if entries, steps := count(t, j), drift(t, j, "../odd/id"); entries != 40 || steps != 40 {
		t.Errorf("got %d entries and %d steps; want 40 of each", entries, steps)
	}
	must(t, filepath.Walk(string(j), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestTornLineSpoilsNoOther(t *testing.T) {
	j := Journal(t.TempDir())
	must(t, os.WriteFile(filepath.Join(string(j), notesFile), []byte(`{"time":"20`), 0o600))
	must(t, j.Record(Entry{Type: Note, Issue: "1", Subject: "plan"}))
	if !j.Noted("1", "plan") {
		t.Error("the note was lost")
	}
}

func TestOldInterventionsGoAndNotesStay(t *testing.T) {
	j := In(t.TempDir())
	must(t, j.Record(Entry{Type: Note, Issue: "1", Subject: "plan"}))
	for range 12 {
		must(t, j.Record(Entry{Type: Denial, Text: strings.Repeat("x", maxInterventions/4)}))
	}
	if n := count(t, j); n != 8 || !j.Noted("1", "plan") {
		t.Errorf("%d entries are left; want the note and the last 7", n)
	}
}

func TestLinkIsNotWrittenThrough(t *testing.T) {
	j := Journal(t.TempDir())
	must(t, os.Symlink(filepath.Join(t.TempDir(), "profile"), filepath.Join(string(j), notesFile)))
	if j.Record(Entry{Type: Note}) == nil {
		t.Error("the note went through the link")
	}
}

func TestPruneForgetsOnlySilentSessions(t *testing.T) {
	j := In(t.TempDir())
	must(t, j.Update("old", func(s *Session) { s.Drift = 1 }))
	files, err := filepath.Glob(filepath.Join(string(j), sessionsFolder, "*"))
	must(t, err)
	must(t, os.Chtimes(files[0], time.Time{}, time.Now().Add(-2*sessionLife)))
	must(t, j.Update("new", func(s *Session) { s.Drift = 1 }))
	j.Prune()
	if drift(t, j, "old") != 0 || drift(t, j, "new") != 1 {
		t.Error("the wrong session was forgotten")
	}
}
