package control

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
	"sentinel/orchestrator/status"
	"sentinel/sources"
)

// history is a ledger with no daemon. Its events are a second apart.
type history struct {
	t     *testing.T
	dir   statedir.Dir
	state *core.State
	now   time.Time
}

func newHistory(t *testing.T) *history {
	t.Chdir(t.TempDir()) // no checkout, and so no config
	return &history{t: t, dir: statedir.Dir(t.TempDir()), state: core.NewState(), now: journal.Now().Add(-time.Hour)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// add commits changes to the signal of an issue or, with 0, to none.
func (h *history) add(issue int, changes ...core.Change) {
	j := journal.Journal{Ledger: must(ledger.Open(h.dir.Ledger(), time.Second))}
	defer j.Close()
	h.state = must(j.LoadAll())
	var events []core.Event
	for _, c := range changes {
		h.now = h.now.Add(time.Second)
		e := core.Event{Seq: h.state.Seq + 1, Time: h.now, Change: c}
		if issue != 0 {
			e.Signal = core.IssuePrefix(issue) + "fix"
		}
		core.Apply(h.state, e)
		events = append(events, e)
	}
	if err := j.Commit(h.state, events); err != nil {
		h.t.Fatal(err)
	}
	h.state = must(j.LoadAll())
}

// label puts odd issues in repository 1, and even ones in 2.
func (h *history) label(issue int, then ...core.Change) {
	received := &core.SignalReceived{RepoID: int64(2 - issue%2), Trigger: sources.Trigger{Key: sources.Key{Issue: issue, Label: "fix"}, Title: `<"é">`}}
	h.add(issue, append([]core.Change{received, &core.RoundStarted{Number: 1}}, then...)...)
}

func (h *history) overview(q Query) (o Overview, issues []int) {
	if err := json.Unmarshal(must(Status.Call(h.t.Context(), h.dir, q)), &o); err != nil {
		h.t.Fatal(err)
	}
	for _, sig := range o.Signals {
		issues = append(issues, sig.Issue)
	}
	return o, issues
}

func started(harness config.Harness) core.Change {
	return &core.RunStarted{Run: core.Run{Attempt: 1, Harness: harness, Model: string(harness) + "-1", Unpriced: true}}
}

func TestStoredCardsSayWhatTheStateDoes(t *testing.T) {
	h := newHistory(t)
	cooling := func(wait time.Duration) []core.Change {
		return []core.Change{started(config.Command), &core.RunEnded{}, &core.CooldownStarted{Until: h.now.Add(wait), Reason: "it failed."}}
	}
	h.label(1)
	h.label(2, started(config.Codex), &core.RunNoticed{Notice: verdict.Notice{Kind: verdict.Placed, Subject: "box"}})
	h.label(3, cooling(time.Minute)...)
	h.label(4, cooling(2*time.Hour)...)
	h.label(5, &core.ClaimHeld{Holder: "mate", Expires: h.now.Add(time.Minute)})
	h.label(6, &core.SignalDelayed{Reason: "GitHub is down"})
	h.label(7, &core.RoundEnded{Phase: core.Failed})
	h.add(7, &core.SignalRetried{At: h.now})
	for _, change := range []core.Change{&core.DispatchCapped{Cap: core.Cap{Reason: "spent"}}, &core.DispatchPaused{Reason: `a "quoted" cause`}} {
		h.add(0, change)
		o, _ := h.overview(Query{})
		for _, got := range o.Signals {
			want := status.OfSignal(h.state.Signals[got.ID], h.state.Global, time.Now())
			if got, want := must(json.Marshal(got)), must(json.Marshal(want)); !bytes.Equal(got, want) {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
		if len(o.Signals) != 7 || o.Signals[1].Attempts[0].Worker != "box" || len(o.Notes) != 1 || !strings.HasPrefix(o.Notes[0], "codex-1 has no price") {
			t.Errorf("got %+v", o)
		}
	}
	must(Verify.Call(t.Context(), h.dir, None{}))
}

func TestThePastIsAsItWasShownThen(t *testing.T) {
	h := newHistory(t)
	h.now = h.now.AddDate(0, 0, -30)
	failed, spent := &core.RoundEnded{Phase: core.Failed}, &core.RunEnded{Verdict: verdict.Verdict{CostUSD: 1}}
	shown := map[time.Time]string{}
	present := func(l journal.Listing, now time.Time) string {
		return fmt.Sprintf("%d %+v %s %s %v", l.Seq, status.HeadingOf(l.Global, now), must(json.Marshal(l.Open)), must(json.Marshal(l.Closed)), l.More)
	}
	look := func(use func(journal.Journal)) {
		j := journal.Journal{Ledger: must(ledger.OpenReadOnly(h.dir.Ledger(), time.Second))}
		defer j.Close()
		use(j)
	}
	for _, step := range []func(){
		func() { h.label(1, started(config.Claude), spent, failed) },
		func() { h.label(2) },
		func() { h.label(3, started(config.Claude), spent, failed) },
		func() { h.add(0, &core.DispatchPaused{Reason: "quota"}) },
		func() { h.label(4, failed) },
		func() { h.label(5, started(config.Claude)) },
		func() { h.add(1, &core.SignalRetried{At: h.now}, &core.RoundStarted{Number: 2}) },
		func() { h.add(0, &core.DispatchResumed{}) },
		func() { h.add(5, spent, failed) },
	} {
		step()
		look(func(j journal.Journal) {
			shown[h.now] = present(must(j.List(journal.Selection{Closed: 2}, h.now)), h.now)
		})
		h.now = h.now.Add(15 * time.Hour)
	}
	look(func(j journal.Journal) {
		for at, want := range shown {
			if got := present(must(j.ListAt(journal.Selection{Closed: 2}, at)), at); got != want {
				t.Errorf("at %v:\ngot  %s\nwant %s", at, got, want)
			}
		}
	})
}

func TestListsPageByRepositoryAndTime(t *testing.T) {
	h := newHistory(t)
	failed := &core.RoundEnded{Phase: core.Failed}
	for issue := 1; issue <= 6; issue++ {
		h.label(issue, failed)
	}
	before := h.now
	h.label(7)
	h.label(8)
	h.add(1, &core.SignalRetried{At: h.now}, &core.RoundStarted{Number: 2})
	h.add(1, failed)
	for _, c := range []struct {
		q    Query
		want []int
		more bool
	}{
		{Query{Selection: journal.Selection{Closed: -1}}, []int{1, 2, 3, 4, 5, 6, 7, 8}, false},
		{Query{Selection: journal.Selection{Closed: 2}}, []int{1, 6, 7, 8}, true},
		{Query{Selection: journal.Selection{Closed: 6}, Open: 1}, []int{1, 2, 3, 4, 5, 6, 7}, true},
		{Query{Selection: journal.Selection{Closed: 3, Repo: 2}}, []int{2, 4, 6, 8}, false},
		{Query{Selection: journal.Selection{Closed: 2, Repo: 1}, At: before}, []int{3, 5}, true},
	} {
		if o, got := h.overview(c.q); !slices.Equal(got, c.want) || o.More != c.more {
			t.Errorf("%+v gave %v, more: %v", c.q, got, o.More)
		}
	}
	if r := must(Stats.Call(t.Context(), h.dir, Span{Repo: 1, Days: 2})); r.Total.Failed != 4 || r.Days[0].Failed+r.Days[1].Failed != 4 {
		t.Errorf("the rounds of repository 1: %+v", r)
	}
	must(Verify.Call(t.Context(), h.dir, None{}))

	for _, page := range []journal.Page{{}, {Repo: 1}, {Repo: 2}, {Signal: "1-fix"}, {After: 20}} {
		page.UpTo, page.Limit = math.MaxUint64, 100
		all := slices.Collect(strings.Lines(string(must(Events.Call(t.Context(), h.dir, page)))))
		for _, line := range all {
			var entry journal.Entry
			if err := json.Unmarshal([]byte(line), &entry); err != nil || fmt.Sprintf("%s\n", must(json.Marshal(entry))) != line {
				t.Errorf("%s is not an entry's encoding: %v", line, err)
			}
		}
		for page.Newest, page.Limit = true, 1; page.Limit <= len(all); page.Limit++ {
			if got := string(must(Events.Call(t.Context(), h.dir, page))); got != strings.Join(all[len(all)-page.Limit:], "") {
				t.Errorf("%+v gave:\n%s", page, got)
			}
		}
	}
}

func TestAReadRebuildsTheRowsOfAnotherVersion(t *testing.T) {
	h := newHistory(t)
	h.label(1)
	l := must(ledger.Open(h.dir.Ledger(), time.Second))
	must(0, errors.Join(l.DropRows(), l.Close()))
	if _, issues := h.overview(Query{}); !slices.Equal(issues, []int{1}) {
		t.Errorf("got %v", issues)
	}
}
