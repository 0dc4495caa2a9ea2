package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
)

// page is what the template shows.
type page struct {
	*core.Signal
	// Verdict is that of the last run that says anything about the task.
	Verdict      verdict.Verdict
	Evidence     verdict.Evidence
	FailedChecks []string
	Warnings     []string
	Findings     []string
	Tests        []string
	Notes        []string
	TestDiff     string

	Rows []row
	// Commit is the result as it was published, or else as it was checked.
	Commit  string
	Outputs []verdict.Check
	Runs    []core.EndedRun
	Elapsed time.Duration
	CostUSD float64
}

// row is one command's results on the three trees.
type row struct{ Command, Base, Before, Result string }

// newPage gives folded output and lists about room bytes in all.
func newPage(h core.History, room int) page {
	p := page{Signal: h.Signal, Runs: h.Runs[max(len(h.Runs)-30, 0):]}
	var last core.EndedRun
	for _, run := range h.Runs {
		p.Elapsed, p.CostUSD = p.Elapsed+run.Verdict.Elapsed, p.CostUSD+run.Verdict.CostUSD
		if o := run.Verdict.Outcome; o != verdict.Infrastructure && o != verdict.Cancelled {
			last = run
		}
	}
	p.Verdict, p.Evidence, p.Commit = last.Verdict, last.Verdict.Evidence, last.Verdict.Commit
	if last.Head.Commit != "" {
		p.Commit = last.Head.Commit
	}
	warnings := slices.Clone(p.Evidence.Warnings)
	for _, n := range last.Notices {
		if n.Kind == verdict.Warned && !slices.Contains(warnings, n.Text) {
			warnings = append(warnings, n.Text)
		}
	}
	items := max(room/1600, 1)
	p.Warnings, p.Findings, p.Notes = first(warnings, items), first(p.Evidence.Findings, items), first(p.Verdict.Notes, items)
	p.Tests, p.FailedChecks = first(p.Evidence.Tests, items), first(h.FailedChecks, items)
	p.TestDiff = text.Cut(p.Evidence.TestDiff, room/3)
	p.tabulate(room, 2*items)
	return p
}

func first(items []string, n int) []string {
	if len(items) <= n {
		return items
	}
	return append(slices.Clone(items[:n]), fmt.Sprintf("… and %d more", len(items)-n))
}

func (p *page) tabulate(room, maxRows int) {
	for _, c := range p.Evidence.Checks {
		if c.Kind == verdict.Setup && c.Passed || c.Tree == verdict.OldTestsTree {
			continue
		}
		at := slices.IndexFunc(p.Rows, func(r row) bool { return r.Command == c.Command })
		if at < 0 && len(p.Rows) == maxRows {
			continue
		}
		if at < 0 {
			at, p.Rows = len(p.Rows), append(p.Rows, row{Command: c.Command})
		}
		cell := &p.Rows[at].Result
		switch c.Tree {
		case verdict.BaseTree:
			cell = &p.Rows[at].Base
		case verdict.BeforeTree:
			cell = &p.Rows[at].Before
		}
		word := outcome(c)
		if *cell == word {
			*cell += " twice"
			continue
		}
		if *cell = strings.TrimPrefix(*cell+", then "+word, ", then "); !c.Passed && strings.TrimSpace(c.Output) != "" {
			p.Outputs = append(p.Outputs, c)
		}
	}
	for i := range p.Outputs {
		p.Outputs[i].Output = text.Tail(p.Outputs[i].Output, min(room/2/len(p.Outputs), 6000))
	}
}

func outcome(c verdict.Check) string {
	if c.Passed {
		return "✅ passes"
	}
	if c.Detail == "" {
		return "❌ fails"
	}
	return "❌ fails (" + plain(c.Detail) + ")"
}

// HasBase reports whether anything ran on the base.
func (p page) HasBase() bool {
	return slices.ContainsFunc(p.Rows, func(r row) bool { return r.Base != "" })
}

// HasBefore reports whether anything ran on the base with the new tests.
func (p page) HasBefore() bool {
	return slices.ContainsFunc(p.Rows, func(r row) bool { return r.Before != "" })
}

// Replicates reports whether the result is a failing test, not a fix.
func (p page) Replicates() bool { return p.Round.Proof == verdict.ProveFailure }

// Cost is a run's dollars, where its harness reports any.
func (page) Cost(run core.EndedRun) string {
	if run.Run.Unpriced {
		return "n/a"
	}
	return fmt.Sprintf("$%.2f", run.Verdict.CostUSD)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return "under 1s"
	}
	return d.Round(time.Second).String()
}

func short(commit string) string { return commit[:min(len(commit), 10)] }

func words(o verdict.Outcome) string { return plain(strings.ReplaceAll(string(o), "_", " ")) }
