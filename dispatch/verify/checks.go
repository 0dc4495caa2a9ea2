package verify

import (
	"context"
	"slices"

	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/text"
)

// check runs the tests and lint on the result. It returns each test command's
// run, or else why the result is rejected.
func (v *verification) check(ctx context.Context) (suites []*run, rejection string, err error) {
	// Tests come first, since a linter may rewrite the files that they should see.
	all := slices.Concat(steps(verdict.Test, v.Commands.Test), steps(verdict.Lint, v.Commands.Lint))
	if len(all) == 0 {
		return nil, "", nil
	}
	runs, err := v.runOnResult(ctx, all)
	if err != nil {
		return nil, "", err
	}
	for _, r := range runs {
		if r.Kind == verdict.Test {
			r, rejection, err = v.weigh(ctx, r)
			suites = append(suites, r)
		} else {
			rejection, err = v.weighLint(ctx, r)
		}
		if rejection != "" || err != nil {
			return nil, rejection, err
		}
	}
	return suites, "", nil
}

// weighLint decides whether a lint command's run on the result is held against the change.
func (v *verification) weighLint(ctx context.Context, r *run) (rejection string, err error) {
	if r.passed() {
		return "", nil
	}
	command := text.Code(r.Command)
	base, err := v.onBase(ctx, r.step)
	if err != nil {
		return "", err
	}
	if !base.passed() {
		v.warn("The lint command %s already fails on the base, so it is not held against the change.", command)
		v.lintFails = true
		return "", nil
	}
	// It ran after the tests, and on the base without them.
	if len(v.Commands.Test) > 0 {
		if r, err = v.try(ctx, v.result(), r.step); err != nil {
			return "", err
		}
	}
	if !r.passed() {
		return "The lint command " + command + " fails with the change, and passes without it.", nil
	}
	v.warn("The lint command %s fails where the tests have run, and passes on a clean checkout.", command)
	return "", nil
}

// weigh decides whether a test command's run on the result is held against the
// change. It returns the run that stands.
func (v *verification) weigh(ctx context.Context, r *run) (_ *run, rejection string, err error) {
	if r.passed() {
		return r, "", nil
	}
	base, err := v.onBase(ctx, r.step)
	if err != nil || r.sound() && base.log.Empty {
		return r, "", err
	}
	if r, base, err = v.unstop(ctx, r, base); err != nil {
		return nil, "", err
	}
	// A test that the change did not touch gets a second chance, as it may be flaky.
	if fresh := newFailures(r, base); len(fresh) > 0 && len(newlyBroken(r, base)) == 0 && !slices.ContainsFunc(fresh, v.change.Covers) {
		if r, err = v.try(ctx, v.result(), r.step); err != nil {
			return nil, "", err
		}
		if len(newFailures(r, base)) == 0 {
			v.warn("These existing tests failed once with the change, then passed: %s.", list(names(fresh)))
			v.doubts("existing tests were flaky")
		}
	}
	if r.passed() {
		return r, "", nil
	}
	if rejection = worse(r, base); rejection == "" {
		rejection, err = v.weighRed(ctx, r, base)
	}
	return r, rejection, err
}

// worse says how a run that did not pass is worse than the base's, if it is.
func worse(r, base *run) string {
	command := text.Code(r.Command)
	if fresh := newFailures(r, base); len(fresh) > 0 && (base.sound() || base.log.Explains()) {
		return command + " fails with the change: " + list(names(fresh)) + "."
	}
	if broken := newlyBroken(r, base); len(broken) > 0 {
		return command + " fails with the change: " + list(broken) + " did not compile or load."
	}
	if base.sound() {
		return command + " fails with the change (" + r.detail() + ")."
	}
	return ""
}

func newFailures(r, base *run) []runlog.Failure {
	// Tests may share a name, so each failure on the base excuses only one.
	excused := map[runlog.Test]int{}
	for _, f := range base.log.Failed {
		excused[f.Test]++
	}
	return slices.DeleteFunc(slices.Clone(r.log.Failed), func(f runlog.Failure) bool {
		excused[f.Test]--
		return excused[f.Test] >= 0
	})
}

func newlyBroken(r, base *run) []string {
	return slices.DeleteFunc(slices.Clone(r.log.Broken), func(name string) bool { return slices.Contains(base.log.Broken, name) })
}

func names(failures []runlog.Failure) []string {
	var all []string
	for _, f := range failures {
		all = append(all, f.Name)
	}
	return slices.Compact(all)
}
