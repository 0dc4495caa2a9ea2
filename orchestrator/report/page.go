package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

// page is what the template shows.
type page struct {
	*core.Signal
	quoter
	table
	// Verdict is the last run's, and Commit its result as published, or else as checked.
	Verdict verdict.Verdict
	Commit  string

	FailedChecks, Warnings, Findings, Tests, Notes list
	// TestDiff ends with a whole line, and DiffCut says that there is more.
	TestDiff string
	DiffCut  bool

	// Runs are the last ones, and Elapsed and CostUSD are those of all.
	Runs    []core.EndedRun
	Elapsed time.Duration
	CostUSD float64
}

// list is the first items of a list, and how many more there are.
type list struct {
	Items []string
	More  int
}

// newPage gives folded output and lists about room bytes in all.
func newPage(h core.History, room int) page {
	items := max(room/1600, 1)
	p := page{Signal: h.Signal, quoter: quoter{limit: min(200+room/16, 1000)}, Runs: h.Runs[max(len(h.Runs)-items-1, 0):]}
	var last core.EndedRun
	for _, last = range h.Runs {
		p.Elapsed, p.CostUSD = p.Elapsed+last.Verdict.Elapsed, p.CostUSD+last.Verdict.CostUSD
	}
	p.Verdict, p.Commit = last.Verdict, cmp.Or(last.Head.Commit, last.Verdict.Commit)
	evidence := p.Verdict.Evidence
	warnings := slices.Clone(evidence.Warnings)
	for _, n := range last.Notices {
		if n.Kind == verdict.Warned && !slices.Contains(warnings, n.Text) {
			warnings = append(warnings, n.Text)
		}
	}
	first := func(all []string) list { return list{all[:min(len(all), items)], max(len(all)-items, 0)} }
	p.Warnings, p.Findings, p.Notes = first(warnings), first(evidence.Findings), first(p.Verdict.Notes)
	p.Tests, p.FailedChecks = first(evidence.Tests), first(h.FailedChecks)
	p.TestDiff = text.Cut(evidence.TestDiff, room/3)
	if p.DiffCut = p.TestDiff != evidence.TestDiff; p.DiffCut {
		p.TestDiff = p.TestDiff[:strings.LastIndexByte(p.TestDiff, '\n')+1]
	}
	p.table = tabulate(evidence.Checks, room/2, 2*items)
	return p
}

// Replicates reports whether the result is a failing test, not a fix.
func (p page) Replicates() bool { return p.Round.Proof == verdict.ProveFailure }

// Pushed reports whether the last run's result is on its branch.
func (p page) Pushed() bool { return p.Commit != "" && p.Commit == p.Head.Commit }

// Cost is a run's dollars, where its harness reports any.
func (page) Cost(run core.EndedRun) string {
	if run.Run.Unpriced {
		return "n/a"
	}
	return fmt.Sprintf("$%.2f", run.Verdict.CostUSD)
}

// Outcome says how a run ended, in a few words.
func (p page) Outcome(v verdict.Verdict) string {
	switch v.Outcome {
	case verdict.Infrastructure:
		return "infrastructure failure"
	case verdict.Cancelled:
		return "stopped"
	}
	return p.Plain(strings.ReplaceAll(string(v.Outcome), "_", " "))
}

// sentence starts a reason with a capital, and ends it with a stop.
func sentence(reason string) string {
	runes := []rune(strings.TrimSpace(reason))
	if len(runes) == 0 {
		return ""
	}
	// A first word such as a branch's name keeps its case.
	if word, _, _ := strings.Cut(string(runes), " "); !strings.ContainsAny(word, "/._") {
		runes[0] = unicode.ToUpper(runes[0])
	}
	if !strings.ContainsRune(".!?…", runes[len(runes)-1]) {
		runes = append(runes, '.')
	}
	return string(runes)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return "under 1s"
	}
	return status.Duration(d.Round(time.Second))
}

func short(commit string) string { return commit[:min(len(commit), 10)] }
