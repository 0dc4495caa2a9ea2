// Package verify grades an agent's commit by what it sees when it runs the
// repository's own checks, on clean checkouts, in the sandbox. It rejects only
// what fails, and calls proven only what it cannot doubt. It knows nothing of
// the agent, of attempts or of GitHub.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/testdiff"
	"sentinel/dispatch/workspace"
	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/internal/scope"
	"sentinel/internal/text"
)

// Request is one commit to verify.
type Request struct {
	Store   *workspace.Store
	Sandbox *sandbox.Sandbox
	// Dir is where commits are checked out. The agent must not be able to write
	// it. It is left for the caller to remove, so that a repair can use it again.
	Dir string
	// CacheDir keeps the base's results, in base/, for all runs to share.
	CacheDir string
	// Commit is the work, on top of Parent. Base is the ancestor that it is
	// compared with; Scope and the size limit apply only from Parent on.
	Base, Parent, Commit string

	Proof    verdict.Proof
	Scope    scope.Scope
	Commands config.Commands
	Limits   config.Verifying
	// Named are the tests that the agent says show its work.
	Named []string
	// Secrets may not be in the change, and are masked in the evidence.
	Secrets *redact.Redactor
	// Progress, if set, gets a line for each command.
	Progress io.Writer
}

// finding is a grade, empty for a rejection, and the sentence that explains it.
type finding struct {
	grade verdict.Grade
	cause string
}

func rejected(format string, args ...any) finding {
	return finding{cause: fmt.Sprintf(format, args...)}
}

// verification is the state of one Run.
type verification struct {
	Request
	change   *testdiff.Change
	evidence verdict.Evidence
	// doubt is the first reason found why the result cannot be proven.
	doubt string
	// lintFails is set when lint fails on both sides.
	lintFails bool

	checkout checkout
	baseRuns map[string]*run
}

// Run verifies a commit. Evidence with no grade means that the commit failed;
// an error means that it could not be judged.
func Run(ctx context.Context, r Request) (verdict.Evidence, error) {
	if r.Progress == nil {
		r.Progress = io.Discard
	}
	r.Scope.TestPaths = slices.Concat(r.Scope.TestPaths, r.Limits.TestPaths)
	v := &verification{Request: r, baseRuns: map[string]*run{}}
	f, err := v.judge(ctx)
	// The next verification must find nothing that this commit's code left behind.
	if err = errors.Join(err, r.Sandbox.Finish(sandbox.Base), r.Sandbox.Finish(sandbox.Verify)); err != nil {
		return verdict.Evidence{}, err
	}
	v.evidence.Grade, v.evidence.Cause = f.grade, v.sentence(f.cause)
	return v.evidence, nil
}

func (v *verification) judge(ctx context.Context) (finding, error) {
	objections, err := v.Store.Inspect(ctx, v.Parent, v.Commit, workspace.Rules{Scope: v.Scope, MaxBytes: v.Limits.MaxChangeBytes, Secrets: v.Secrets})
	if err != nil {
		return finding{}, err
	}
	if len(objections) > 0 {
		for _, objection := range objections[1:] {
			v.warn("%s.", objection)
		}
		return rejected("The change cannot be published: %s.", objections[0]), nil
	}
	if err := v.readChange(ctx); err != nil {
		return finding{}, err
	}
	if len(v.change.Tests)+len(v.change.Source) == 0 {
		return rejected("The result is the same as the base."), nil
	}
	for _, sentence := range v.change.Tampering {
		v.warn("%s", sentence)
		v.doubt = "existing tests or their harness were changed, so the pass proves nothing"
	}

	if v.Limits.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, v.Limits.Timeout, errOutOfTime)
		defer cancel()
	}
	judge := v.fix
	if v.Proof == verdict.ProveFailure {
		judge = v.replicate
	}
	f, err := judge(ctx)
	if reason, ok := v.cutShort(ctx, err); ok {
		return rejected("Verification could not finish: %s.", reason), nil
	}
	return f, err
}

const (
	maxWarnings = 20
	maxSentence = 600
	maxListed   = 5
)

func (v *verification) warn(format string, args ...any) {
	warning := v.sentence(fmt.Sprintf(format, args...))
	if len(v.evidence.Warnings) == maxWarnings {
		warning = "Further warnings were left out."
	}
	if len(v.evidence.Warnings) <= maxWarnings && !slices.Contains(v.evidence.Warnings, warning) {
		v.evidence.Warnings = append(v.evidence.Warnings, warning)
	}
}

// sentence bounds text that quotes the repository's names and output.
func (v *verification) sentence(s string) string {
	return text.Cut(text.Line(v.Secrets.String(s)), maxSentence)
}

func list(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}
