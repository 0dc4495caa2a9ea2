package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"sentinel/internal/git"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
)

// maxDiffBytes is where Diff cuts.
const maxDiffBytes = 1 << 20

// Diff returns the change that a signal published last, or nothing.
func (e *Engine) Diff(ctx context.Context, signal string) (string, error) {
	h, err := e.journal.History(signal, journal.Latest)
	if err != nil {
		return "", err
	}
	var last core.EndedRun
	for _, run := range h.Runs {
		if run.Head.Commit != "" {
			last = run
		}
	}
	if last.Head.Commit == "" {
		return "", nil
	}
	if !git.IsID(last.Verdict.Base) || !git.IsID(last.Head.Commit) {
		return "", errors.New("the ledger names no valid commits for this result")
	}
	diff, err := git.Bare(e.Dir.Mirror(h.Signal.RepoID)).Run(ctx, "diff", "--no-ext-diff", "--no-color", last.Verdict.Base, last.Head.Commit)
	if diff = e.shift.Load().redactor.String(diff); len(diff) > maxDiffBytes {
		diff = fmt.Sprintf("%s\n… cut at %d bytes", text.Cut(diff, maxDiffBytes), maxDiffBytes)
	}
	return diff, err
}
