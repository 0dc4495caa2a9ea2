package journal

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"sentinel/ledger"
	"sentinel/orchestrator/status"
)

// Page selects events: those of one signal, of one repository's signals, or all.
type Page struct {
	Signal string
	Repo   int64
	// After and UpTo are events' numbers.
	After, UpTo uint64
	// Limit counts from the start or, with Newest, from the end.
	Limit  int
	Newest bool
}

// Lines returns a page as JSON, with an Entry on each line, oldest first.
func (j Journal) Lines(p Page) (lines []byte, err error) {
	err = j.Read(func(s *ledger.Snapshot) error {
		records := p.records(s)
		if p.Newest {
			records = slices.Values(p.newest(s))
		}
		count := 0
		for r := range records {
			if count++; count > p.Limit {
				break
			}
			lines = appendLine(lines, r)
		}
		return nil
	})
	return lines, err
}

func (p Page) records(s *ledger.Snapshot) iter.Seq[ledger.Record] {
	all := s.Records(p.After)
	if p.Signal != "" {
		all = s.Stream(p.Signal)
	}
	repos := map[string]int64{}
	wanted := func(id string) bool {
		if p.Repo == 0 {
			return true
		}
		if _, known := repos[id]; !known {
			repos[id] = gjson.GetBytes(signalRow(s, id), "repo_id").Int()
		}
		return repos[id] == p.Repo
	}
	return func(yield func(ledger.Record) bool) {
		for r := range all {
			if r.Seq > p.UpTo || r.Seq > p.After && wanted(r.Stream) && !yield(r) {
				return
			}
		}
	}
}

func (p Page) newest(s *ledger.Snapshot) (records []ledger.Record) {
	switch {
	case p.Signal != "":
		records = slices.Collect(p.records(s))
	case p.Repo != 0:
		for _, p.Signal = range lastChanged(s, p.Repo, p.Limit) {
			records = slices.AppendSeq(records, p.records(s))
		}
		slices.SortFunc(records, func(a, b ledger.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	default:
		last := min(p.UpTo, s.Last())
		p.After = max(p.After, last-min(last, uint64(p.Limit)))
		records = slices.Collect(p.records(s))
	}
	return records[max(len(records)-p.Limit, 0):]
}

// lastChanged returns signals that hold a repository's last n events among them.
func lastChanged(s *ledger.Snapshot, repo int64, n int) (ids []string) {
	var open []status.Card
	for _, stored := range s.Rows(deskTable, "") {
		if card := status.Card(stored[1:]); card.RepoID() == repo {
			open = append(open, card)
		}
	}
	for _, card := range status.Latest(open, n) {
		ids = append(ids, card.ID())
	}
	for _, stored := range shelf(s, repo) {
		if n--; n < 0 {
			break
		}
		ids = append(ids, status.Card(stored[1:]).ID())
	}
	return ids
}
