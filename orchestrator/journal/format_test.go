package journal_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sentinel/ledger"
	"sentinel/orchestrator/journal"
)

// The fixture is a ledger in format 1, and the signals that it showed when it
// was made. Every later version must read it, so a failure here calls for a new
// format, not a new fixture. To make the one for ledger.Format:
//
//	go test ./orchestrator/journal -run TestMakeFixture -make-fixture
var makeFixture = flag.Bool("make-fixture", false, "write the fixture of the current format into testdata")

// format1 is every type of event that format 1 has.
const format1 = `capacity.changed ci.settled ci.watching claim.held claim.taken clock.went_back cooldown.started
	dispatch.capped dispatch.paused dispatch.resumed follow_up.requested notification.ended notification.queued
	poll.failed poll.recovered pull.changed repository.bound review.declined round.ended round.started
	run.denied run.ended run.noted run.nudged run.placed run.repairing run.started run.steered run.stopping run.warned
	signal.delayed signal.ordered signal.received signal.requeued signal.retried signal.seen
	write.abandoned write.done write.queued`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t testing.TB, path string) journal.Journal {
	j := must(journal.Open(path, 0))
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func openFixture(t *testing.T) journal.Journal {
	packed := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/format-1.db.gz")))))
	path := filepath.Join(t.TempDir(), "ledger.db")
	if err := os.WriteFile(path, must(io.ReadAll(packed)), 0o600); err != nil {
		t.Fatal(err)
	}
	return open(t, path)
}

// shown returns the signals as `status --json` has them, one on each line.
func shown(j journal.Journal) (lines []byte) {
	listing := must(j.List(journal.Selection{Closed: -1}, began))
	for _, sig := range slices.Concat(listing.Open, listing.Closed) {
		lines = append(append(lines, sig.Card...), '\n')
	}
	return lines
}

func export(j journal.Journal) []byte {
	entries := must(j.Entries("", 0, 10_000))
	out := append(must(json.Marshal(journal.Header{Format: ledger.Format, Events: uint64(len(entries))})), '\n')
	for _, entry := range entries {
		out = append(append(out, must(json.Marshal(entry))...), '\n')
	}
	return out
}

// covers reports whether a JSON value has all that an older one had. A later
// version may add to it.
func covers(now, then any) bool {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			if !covers(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := now.([]any)
		return slices.EqualFunc(items, then, covers)
	}
	return now == then
}

func parse(text []byte) (value any) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return value
}

func TestMakeFixture(t *testing.T) {
	d := newDriver(t)
	d.playEverything()
	if _, err := d.Verify(); err != nil {
		t.Fatal(err)
	}
	if !*makeFixture {
		return
	}
	backup, name := filepath.Join(t.TempDir(), "backup.db"), fmt.Sprintf("testdata/format-%d", ledger.Format)
	if err := d.Backup(backup); err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	packer := must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	must(packer.Write(must(os.ReadFile(backup))))
	must(0, packer.Close())
	must(0, os.WriteFile(name+".db.gz", packed.Bytes(), 0o644))
	must(0, os.WriteFile(name+".jsonl", shown(d.Journal), 0o644))
}

func TestFormat1OpensVerifiesAndShowsTheSameSignals(t *testing.T) {
	j := openFixture(t)
	want := slices.Collect(bytes.Lines(must(os.ReadFile("testdata/format-1.jsonl"))))
	if tally, err := j.Verify(); err != nil || tally.Signals != len(want) {
		t.Fatalf("%+v, not %d signals: %v", tally, len(want), err)
	}
	if got := shown(j); !slices.EqualFunc(slices.Collect(bytes.Lines(got)), want, func(now, then []byte) bool { return covers(parse(now), parse(then)) }) {
		t.Errorf("it now shows:\n%s", got)
	}
}

func TestFormat1KeepsEveryEventsFields(t *testing.T) {
	var types []string
	for _, entry := range must(openFixture(t).Entries("", 0, 10_000)) {
		types = append(types, entry.Type)
		if again := must(json.Marshal(must(entry.Event()).Change)); !covers(parse(again), parse(entry.Data)) {
			t.Errorf("event %d was %s, and is read as %s", entry.Seq, entry.Data, again)
		}
	}
	slices.Sort(types)
	if types = slices.Compact(types); !slices.Equal(types, strings.Fields(format1)) {
		t.Errorf("the fixture has %v", types)
	}
}

func TestAnExportImportsAsTheSameLedger(t *testing.T) {
	original, path := openFixture(t), filepath.Join(t.TempDir(), "imported.db")
	tally := must(journal.Import(path, bytes.NewReader(export(original))))
	imported := open(t, path)
	if verified, err := imported.Verify(); err != nil || verified != tally {
		t.Fatalf("imported %+v, verified %+v: %v", tally, verified, err)
	}
	if !bytes.Equal(export(imported), export(original)) || !bytes.Equal(shown(imported), shown(original)) {
		t.Errorf("the import differs:\n%s", shown(imported))
	}
	if got, want := must(imported.Stats(0, 3, began)), must(original.Stats(0, 3, began)); !reflect.DeepEqual(got, want) {
		t.Errorf("its statistics are %+v, not %+v", got, want)
	}
}

func TestADamagedExportLeavesNoLedger(t *testing.T) {
	whole := string(export(openFixture(t)))
	lines := slices.Collect(strings.Lines(whole))
	for name, c := range map[string]struct{ export, says string }{
		"empty":          {"", "not the output of"},
		"cut at a line":  {strings.Join(lines[:20], ""), "ends at event 19"},
		"cut in a line":  {strings.Join(lines[:20], "") + lines[20][:30], "line 21"},
		"a line missing": {strings.Join(slices.Concat(lines[:2], lines[3:]), ""), "event 3"},
		"newer":          {strings.Replace(whole, fmt.Sprintf(`_ledger":%d`, ledger.Format), `_ledger":999`, 1), "upgrade sentinel"},
		"unknown event":  {strings.Replace(whole, "ci.settled", "ci.other", 1), "upgrade sentinel"},
		"impossible":     {strings.Replace(whole, "signal.received", "run.ended", 1), "cannot follow"},
	} {
		dir := t.TempDir()
		_, err := journal.Import(filepath.Join(dir, "ledger.db"), strings.NewReader(c.export))
		if left := must(os.ReadDir(dir)); err == nil || !strings.Contains(err.Error(), c.says) || len(left) > 0 {
			t.Errorf("%s: %v, leaving %v", name, err, left)
		}
	}
}
