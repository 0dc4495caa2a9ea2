package verify

import (
	"context"
	"slices"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

const (
	maxTestDiff  = 8 << 10
	maxDiffFiles = 50
)

// replicate grades tests that should show a bug, with nothing else changed.
func (v *verification) replicate(ctx context.Context) (finding, error) {
	switch {
	case len(v.change.Source) > 0:
		return rejected("Only test files may change, and these are not: %s.", list(v.change.Source)), nil
	case len(v.change.Tampering) > 0:
		return rejected("Existing tests or their harness were changed. Leave them as they were, and add a new test."), nil
	}
	diff, err := v.Store.Diff(ctx, v.Base, v.Commit, v.change.Tests[:min(len(v.change.Tests), maxDiffFiles)]...)
	if err != nil {
		return finding{}, err
	}
	v.evidence.TestDiff = text.Cut(v.Secrets.String(diff), maxTestDiff)
	if len(v.Commands.Test) == 0 {
		return noTestCommand, nil
	}
	suites, err := v.runOnResult(ctx, steps(verdict.Test, v.Commands.Test))
	if err != nil {
		return finding{}, err
	}

	var shown *witness
	why := theyPass
	for _, whole := range slices.DeleteFunc(suites, (*run).sound) {
		base, err := v.onBase(ctx, whole.step)
		if err == nil {
			whole, base, err = v.unstop(ctx, whole, base)
		}
		if err != nil {
			return finding{}, err
		}
		w, reason, err := v.findWitness(ctx, v.result(), whole, base)
		if err != nil {
			return finding{}, err
		}
		if w != nil {
			shown = w
		} else if reason != theyPass {
			why = reason
		}
		if harm, err := v.harm(ctx, whole, base); harm != "" || err != nil {
			return finding{cause: harm}, err
		}
	}
	if shown == nil {
		return rejected("The bug is not shown: %s.", why), nil
	}
	return finding{verdict.Proven, "Fails twice on the unfixed code, as it should: " + v.cite(shown) + "."}, nil
}

// harm says what the new tests broke besides themselves. An existing test has to
// fail twice, as it may be flaky.
func (v *verification) harm(ctx context.Context, whole, base *run) (string, error) {
	if broken := newlyBroken(whole, base); len(broken) > 0 {
		return "The bug is not shown: " + list(broken) + " did not compile or load, which shows nothing.", nil
	}
	others := slices.DeleteFunc(newFailures(whole, base), v.change.Covers)
	if len(others) == 0 {
		return "", nil
	}
	again, err := v.try(ctx, v.result(), whole.step)
	if err != nil {
		return "", err
	}
	if others = slices.DeleteFunc(newFailures(again, base), v.change.Covers); len(others) == 0 {
		return "", nil
	}
	return "The change makes existing tests fail that it does not touch: " + list(names(others)) + ".", nil
}
