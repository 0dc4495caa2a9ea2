package report

import (
	"slices"
	"strings"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

// table is the commands that sentinel ran, before and after the change.
type table struct {
	Rows []row
	// HasBase and HasBefore say whether anything ran on those trees.
	HasBase, HasBefore bool
	// Outputs are the checks that failed, with the end of what each printed.
	Outputs []verdict.Check
}

// row is one command's results on the three trees.
type row struct {
	Command              string
	Base, Before, Result cell
}

// cell is the runs of one command on one tree.
type cell []verdict.Check

// tabulate gives the outputs room bytes in all. Past maxRows, the commands that
// passed everywhere are the first to go.
func tabulate(checks []verdict.Check, room, maxRows int) (t table) {
	for _, c := range checks {
		// A warning explains a failure of the old tests.
		if c.Kind == verdict.Setup && c.Passed || c.Tree == verdict.OldTestsTree {
			continue
		}
		at := slices.IndexFunc(t.Rows, func(r row) bool { return r.Command == c.Command })
		if at < 0 {
			at, t.Rows = len(t.Rows), append(t.Rows, row{Command: c.Command})
		}
		runs := &t.Rows[at].Result
		switch c.Tree {
		case verdict.BaseTree:
			runs, t.HasBase = &t.Rows[at].Base, true
		case verdict.BeforeTree:
			runs, t.HasBefore = &t.Rows[at].Before, true
		}
		if !c.Passed && !runs.failed() && strings.TrimSpace(c.Output) != "" && len(t.Outputs) < maxRows {
			t.Outputs = append(t.Outputs, c)
		}
		*runs = append(*runs, c)
	}
	for i := len(t.Rows) - 1; i >= 0 && len(t.Rows) > maxRows; i-- {
		if r := t.Rows[i]; !slices.Concat(r.Base, r.Before, r.Result).failed() {
			t.Rows = slices.Delete(t.Rows, i, i+1)
		}
	}
	t.Rows = t.Rows[:min(len(t.Rows), maxRows)]
	for i, c := range t.Outputs {
		if tail := text.Tail(c.Output, min(room/len(t.Outputs), 6000)); tail != c.Output {
			t.Outputs[i].Output = "…" + tail
		}
	}
	return t
}

func (c cell) failed() bool {
	return slices.ContainsFunc(c, func(check verdict.Check) bool { return !check.Passed })
}

// String tells of the first two runs, and of the last.
func (c cell) String() string {
	if len(c) == 0 {
		return "not run"
	}
	var words []string
	for _, check := range slices.Concat(c[:min(len(c)-1, 2)], c[len(c)-1:]) {
		word := "✅ passes"
		if !check.Passed {
			word = "❌ fails"
		}
		if detail := (quoter{limit: 40, copied: true}).Plain(check.Detail); detail != "" && !check.Passed {
			word += " (" + detail + ")"
		}
		words = append(words, word)
	}
	if len(words) == 2 && words[0] == words[1] {
		return words[0] + " twice"
	}
	return strings.Join(words, ", then ")
}
