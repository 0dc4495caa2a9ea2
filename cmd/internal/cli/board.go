package cli

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"sentinel/cmd/internal/screen"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

// board is `sentinel status` for people.
type board struct {
	control.Overview
	now time.Time
	// limit is how many ended signals to list, or 0 for all.
	limit int
}

// underWay are the states that lead the table, in their order.
var underWay = []core.Phase{core.Running, core.Watching, core.Cooldown, core.Queued}

func (b board) draw(s screen.Screen) {
	b.now = cmp.Or(b.At, b.now)
	b.heading(s)
	s.Line()
	if len(b.Signals) == 0 {
		s.Line(screen.Plain.Of("No signals yet. Label an issue, or try `sentinel kickoff \"TASK\"`."))
		return
	}
	signals := b.ordered()
	columns := b.columns(s, signals)
	rows, heads := make([][]screen.Span, len(signals)), make([]screen.Column, len(columns))
	for c, column := range columns {
		heads[c] = column.Column
		for i, sig := range signals {
			rows[i] = append(rows[i], column.cell(sig))
		}
	}
	s.Table(heads, rows)
	if b.More || len(signals) < len(b.Signals) {
		s.Line()
		s.Line(screen.Faint.Of(fmt.Sprintf("These are %d signals of more; --limit N or --all lists the rest.", len(signals))))
	}
}

func (b board) heading(s screen.Screen) {
	repos := cmp.Or(strings.Join(b.Repos, ", "), "sentinel")
	if len(b.Repos) > 3 {
		repos = fmt.Sprintf("%d repositories", len(b.Repos))
	}
	daemon := screen.Yellow.Of("not running")
	switch {
	case !b.At.IsZero():
		daemon = screen.Cyan.Of("as it was at " + localTime(b.At))
	case b.Daemon != nil && b.Daemon.Polling:
		daemon = screen.Green.Of(fmt.Sprintf("running (pid %d)", b.Daemon.PID))
	case b.Daemon != nil:
		daemon = screen.Yellow.Of(fmt.Sprintf("running a kickoff (pid %d), and not polling", b.Daemon.PID))
	}
	s.Line(screen.Bold.Of(repos+":"), daemon)
	s.Field(screen.Span{}, 0, screen.Plain.Of(fmt.Sprintf("%s. Last 24 hours: %s, %s.",
		cmp.Or(countStates(b.Open), "Nothing is under way"), count(b.Runs, "run"), dollars(b.CostUSD))))
	for _, p := range b.Problems {
		about := strings.TrimSpace(p.Repo + when(" since ", p.Since) + when(" until ", p.Until))
		if about != "" {
			about = " (" + about + ")"
		}
		s.Field(screen.Red.Of(strings.ToUpper(p.Kind)), max(len(p.Kind)+2, 8), screen.Plain.Of(p.Reason+about))
	}
	for _, note := range b.Notes {
		s.Field(screen.Yellow.Of("NOTE"), 8, screen.Plain.Of(note))
	}
}

// countStates is empty when nothing is under way.
func countStates(open map[core.Phase]int) string {
	var counts []string
	for _, state := range underWay {
		words := cmp.Or(map[core.Phase]string{core.Watching: "watching CI", core.Cooldown: "cooling down"}[state], string(state))
		counts = append(counts, only(open[state] > 0, fmt.Sprintf("%d %s", open[state], words)))
	}
	return listed(counts...)
}

func when(word string, t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return word + localTime(t)
}

// ordered puts work under way first, oldest first, and then what ended, latest first.
func (b board) ordered() (signals []status.Signal) {
	for _, state := range underWay {
		for _, sig := range b.Signals {
			if sig.State == state {
				signals = append(signals, sig)
			}
		}
	}
	ended := slices.DeleteFunc(slices.Clone(b.Signals), func(sig status.Signal) bool { return slices.Contains(underWay, sig.State) })
	slices.SortStableFunc(ended, func(a, b status.Signal) int { return b.Updated.Compare(a.Updated) })
	return append(signals, ended[:min(len(ended), cmp.Or(b.limit, len(ended)))]...)
}

type column struct {
	screen.Column
	cell func(status.Signal) screen.Span
}

// columns leaves out, on a terminal, those that would say nothing.
func (b board) columns(s screen.Screen, signals []status.Signal) []column {
	type sig = status.Signal
	severalRepos := len(b.Repos) > 1 || !s.Terminal()
	columns := []column{
		{screen.Column{Title: "SIGNAL"}, func(g sig) screen.Span { return screen.Plain.Of(g.ID) }},
		{screen.Column{Title: "REPO", Least: 14, Spare: 1}, func(g sig) screen.Span { return screen.Plain.Of(only(severalRepos, g.Repo)) }},
		{screen.Column{Title: "STATE"}, stateOf},
		{screen.Column{Title: "TITLE", Least: 18, Spare: 2}, func(g sig) screen.Span { return screen.Plain.Of(g.Title) }},
		{screen.Column{Title: "ATTEMPT", Least: 20, Spare: 4}, func(g sig) screen.Span {
			last := lastAttempt(g)
			return screen.Faint.Of(only(last.Number > 0, fmt.Sprintf("%d %s", last.Number, last.Model)))
		}},
		{screen.Column{Title: "WORKER", Least: 12, Spare: 3}, func(g sig) screen.Span { return screen.Faint.Of(lastAttempt(g).Worker) }},
		{screen.Column{Title: "COST", Right: true}, func(g sig) screen.Span { return screen.Plain.Of(costOf(g.Attempts...)) }},
		{screen.Column{Title: "UPDATED", Right: true, Spare: 5}, func(g sig) screen.Span {
			if !s.Terminal() {
				return screen.Plain.Of(g.Updated.Format(time.RFC3339))
			}
			return screen.Faint.Of(roughly(b.now.Sub(g.Updated)) + " ago")
		}},
		{screen.Column{Title: "DETAIL", Least: 22}, func(g sig) screen.Span { return screen.Plain.Of(b.detail(g, s.Terminal())) }},
	}
	return slices.DeleteFunc(columns, func(c column) bool {
		return s.Terminal() && !slices.ContainsFunc(signals, func(g sig) bool { return c.cell(g).Text != "" })
	})
}

func (b board) detail(sig status.Signal, short bool) string {
	if !sig.Started.IsZero() && sig.Reason == "" {
		limit := time.Duration(lastAttempt(sig).TimeoutSeconds) * time.Second
		return fmt.Sprintf("for %s of %s", roughly(b.now.Sub(sig.Started)), roughly(limit))
	}
	where := only(sig.State == core.Succeeded, sig.Branch)
	if sig.PullRequest != nil {
		if where = *sig.PullRequest; short {
			where = "#" + path.Base(where)
		}
		where = sig.PullState + " " + where
	}
	return listed(sig.Reason, string(sig.Evidence), where)
}

func stateOf(sig status.Signal) screen.Span {
	return styleOf(status.ToneOf(sig.State)).Of(string(sig.State))
}

func lastAttempt(sig status.Signal) status.Attempt {
	if len(sig.Attempts) == 0 {
		return status.Attempt{}
	}
	return sig.Attempts[len(sig.Attempts)-1]
}

// costOf is empty for no cost, and ends in a question mark if a part is unknown.
func costOf(attempts ...status.Attempt) string {
	usd, unknown := 0.0, false
	for _, a := range attempts {
		usd, unknown = usd+a.CostUSD, unknown || a.Unpriced
	}
	return only(usd > 0, dollars(usd)) + only(unknown, "?")
}
