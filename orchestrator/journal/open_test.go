package journal_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sentinel/ledger"
	"sentinel/orchestrator/journal"
)

func TestRowsVersionNamesWhatIsDerived(t *testing.T) {
	path := t.TempDir() + "/imported.db"
	must(journal.Import(path, bytes.NewReader(export(openFixture(t)))))
	sum, version := sha256.New(), ""
	must(0, open(t, path).Read(func(s *ledger.Snapshot) error {
		for _, table := range journal.Tables() {
			for key, value := range s.Rows(table, "") {
				if key == "version" {
					version = string(value)
				} else {
					fmt.Fprintf(sum, "%s %s %s\n", table, key, value)
				}
			}
		}
		return nil
	}))
	if digest := fmt.Sprintf("-%.4x", sum.Sum(nil)); !strings.HasSuffix(version, digest) {
		t.Errorf("the rows have changed; in open.go, make rowsVersion end in %s, so that older ledgers are rebuilt", digest)
	}
}

func TestRowsOfAnotherVersionAreRebuilt(t *testing.T) {
	for name, version := range map[string][]byte{"another version": []byte("0"), "a rebuild that was cut short": nil} {
		d := newDriver(t)
		d.playTrouble(2)
		d.do(polled(d.trigger(3)))
		want := shown(d.Journal)
		must(0, d.Append(nil, []ledger.Row{
			{Table: "global", Key: "version", Value: version},
			{Table: "open", Key: about(3).Signal, Value: []byte("in another shape")},
			{Table: "shelf", Key: "surplus", Value: []byte("=")},
		}))
		must(0, d.Close())
		if _, err := journal.OpenReadOnly(d.path, 0); !errors.Is(err, journal.ErrOtherRows) {
			t.Errorf("%s: reading gave %v", name, err)
		}
		j := open(t, d.path)
		if _, err := j.Verify(); err != nil || !bytes.Equal(shown(j), want) {
			t.Errorf("%s: %v, showing\n%s", name, err, shown(j))
		}
	}
}

func TestANewerVersionsEventsLeaveItsRowsAlone(t *testing.T) {
	d := newDriver(t)
	d.do(polled(d.trigger(1)))
	newer := []ledger.Record{{Seq: d.state.Seq + 1, Time: d.now, Type: "yet.to_come", Data: []byte("{}")}}
	must(0, d.Append(newer, []ledger.Row{{Table: "global", Key: "version", Value: []byte("999")}}))
	want := shown(d.Journal)
	must(0, d.Close())
	if _, err := journal.Open(d.path, 0); err == nil || !strings.Contains(err.Error(), "upgrade sentinel") {
		t.Errorf("got %v", err)
	}
	j := journal.Journal{Ledger: must(ledger.OpenReadOnly(d.path, 0))}
	defer j.Close()
	if got := shown(j); !bytes.Equal(got, want) {
		t.Errorf("it now shows:\n%s", got)
	}
}
