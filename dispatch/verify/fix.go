package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/text"
)

var noTestCommand = finding{verdict.Unverified, "No test command is configured (agent_overrides.agent_test_commands), so no test was run."}

// fix grades a change that should pass the checks and, if asked, prove itself.
func (v *verification) fix(ctx context.Context) (finding, error) {
	suites, rejection, err := v.check(ctx)
	switch {
	case rejection != "" || err != nil:
		return finding{cause: rejection}, err
	case len(suites) == 0:
		return noTestCommand, nil
	case !slices.ContainsFunc(suites, func(r *run) bool { return !r.log.Empty || r.log.Passes > 0 || r.log.Explains() }):
		return finding{verdict.Unverified, "The test command found no tests to run."}, nil
	}
	passing := "The tests pass"
	if slices.ContainsFunc(suites, func(r *run) bool { return !r.sound() }) {
		passing = "No test fails that did not fail on the base"
	} else if len(v.Commands.Lint) > 0 && !v.lintFails {
		passing = "Lint and tests pass"
	}
	if v.Proof == verdict.ProveChecks {
		return finding{verdict.Tested, passing + "."}, nil
	}

	w, why, err := v.prove(ctx, suites)
	if reason, ok := v.cutShort(ctx, err); ok {
		why, err = reason, nil
	} else if errors.As(err, new(setupError)) {
		why, err = "the set-up fails on the base", nil
	}
	if w == nil {
		return finding{verdict.Tested, passing + ", but " + why + "."}, err
	}
	return finding{verdict.Proven, "Fails twice without the fix and passes with it: " + v.cite(w) + "."}, nil
}

// doubts rules out the grade proven.
func (v *verification) doubts(why string) { v.doubt = cmp.Or(v.doubt, why) }

// prove returns the witness that proves a fix, or why there is none.
func (v *verification) prove(ctx context.Context, suites []*run) (_ *witness, why string, err error) {
	switch {
	case v.doubt != "":
		return nil, v.doubt, nil
	case len(v.change.Tests) == 0 && v.change.InSource:
		return nil, "the changed tests are in the same files as the fix, so they cannot be run without it", nil
	case len(v.change.Tests) == 0:
		return nil, "no test was added or changed to show the fix", nil
	case len(v.change.Source) == 0:
		return nil, "only tests were changed, so there is no fix to show", nil
	}
	bases := make([]*run, len(suites))
	for i, whole := range suites {
		if bases[i], err = v.onBase(ctx, whole.step); err != nil {
			return nil, "", err
		}
		if v.shrank(whole, bases[i]) {
			return nil, "tests that passed on the base no longer run", nil
		}
	}
	unfixed, err := v.overlay(ctx, verdict.BeforeTree, v.change.Tests)
	if err != nil {
		return nil, "", err
	}
	var w *witness
	why = theyPass
	for i := 0; i < len(suites) && w == nil; i++ {
		var reason string
		if w, reason, err = v.findWitness(ctx, unfixed, suites[i], bases[i]); err != nil {
			return nil, "", err
		}
		if reason != theyPass {
			why = reason
		}
	}
	if w == nil {
		return nil, why, nil
	}
	if why, err = v.confirm(ctx, w); why == "" && err == nil && v.change.Reaches {
		why, err = v.holdToOldTests(ctx, bases)
	}
	if why != "" || err != nil {
		return nil, why, err
	}
	return w, "", nil
}

// shrank calls out a suite that runs less than it did, whatever switched it off.
func (v *verification) shrank(whole, base *run) bool {
	moreSkips := whole.log.Skips > base.log.Skips
	var skipped []string
	for t := range base.log.Passed {
		if !whole.log.Passed[t] && (moreSkips || whole.log.Skipped[t]) {
			skipped = append(skipped, t.Name)
		}
	}
	slices.Sort(skipped)
	switch {
	case len(skipped) > 0:
		v.warn("These tests passed on the base and are now skipped: %s.", list(skipped))
	case moreSkips && len(base.log.Passed) == 0 && base.log.Passes > 0:
		v.warn("%s skipped %d tests on the base, and %d with the change.", text.Code(whole.Command), base.log.Skips, whole.log.Skips)
	case whole.log.Passes < base.log.Passes:
		v.warn("%s passed %d tests on the base, and only %d with the change.", text.Code(whole.Command), base.log.Passes, whole.log.Passes)
	default:
		return false
	}
	return true
}

// confirm sees the witness's own tests pass with the fix. Coming after their
// failures, it also exposes tests that fail on every run but their first.
func (v *verification) confirm(ctx context.Context, w *witness) (why string, err error) {
	r, err := v.try(ctx, v.result(), w.step)
	if err != nil {
		return "", err
	}
	named := len(w.tests) > 0
	if !named && !r.passed() || slices.ContainsFunc(w.tests, func(f runlog.Failure) bool { return r.log.Fails(f.Test) }) {
		v.warn("%s failed when it was run again with the fix.", text.Code(w.Command))
		return "the changed tests are flaky: they do not always pass with the fix", nil
	}
	w.tests = slices.DeleteFunc(w.tests, func(f runlog.Failure) bool { return !r.log.Clears(f.Test, w.log) })
	if named && len(w.tests) == 0 {
		return "the tests that fail without the fix do not run with it", nil
	}
	return "", nil
}

// holdToOldTests runs the base's tests on the fixed source. It finds the edits
// that loosen a test without looking as if they do.
func (v *verification) holdToOldTests(ctx context.Context, bases []*run) (why string, err error) {
	old, err := v.overlay(ctx, verdict.OldTestsTree, v.change.Source)
	if err != nil {
		return "", err
	}
	for _, base := range bases {
		r, err := v.try(ctx, old, base.step)
		if err != nil {
			return "", err
		}
		if how := worse(r, base); !r.sound() && how != "" {
			v.warn("With the tests as they were, %s", how)
			return "existing tests pass only because they were changed", nil
		}
	}
	return "", nil
}
