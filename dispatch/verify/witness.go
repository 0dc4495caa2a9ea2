package verify

import (
	"context"
	"slices"

	"sentinel/dispatch/process"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/narrow"
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/text"
)

const (
	maxTests = 50
	// theyPass is the least telling reason for having no witness.
	theyPass = "the changed tests pass on the unfixed code"
)

// witness is a run in which changed tests showed the bug.
type witness struct {
	*run
	// tests is empty where only the exit code speaks.
	tests []runlog.Failure
}

// findWitness looks for changed tests that fail on unfixed, twice. whole is the
// test command's run on the result. Without a witness, it says why.
func (v *verification) findWitness(ctx context.Context, unfixed tree, whole, base *run) (_ *witness, why string, err error) {
	commands := []string{whole.Command}
	if !base.sound() {
		v.warnRed(base)
		if !base.log.Explains() {
			commands = nil // its exit code says nothing
		}
		narrowed := narrow.Command(whole.Command, base.log, v.selection(whole.log))
		if narrowed != "" && (len(base.log.Runners) > 0 || v.change.OnlyAdds()) {
			commands = slices.Insert(commands, 0, narrowed)
		}
	}
	why = "the suite already fails on the base, and the changed tests cannot be told apart from it"
	for _, command := range commands {
		first := whole
		if unfixed != v.result() || command != whole.Command {
			if first, err = v.try(ctx, unfixed, whole.as(command)); err != nil {
				return nil, "", err
			}
		}
		var w *witness
		if w, why = v.read(first, whole, base); w == nil {
			continue
		}
		second, err := v.try(ctx, unfixed, first.step)
		if err != nil {
			return nil, "", err
		}
		if again, _ := v.read(second, whole, base); again != nil {
			named := len(w.tests) > 0
			w.tests = slices.DeleteFunc(w.tests, func(f runlog.Failure) bool { return !second.log.Fails(f.Test) })
			if named == (len(w.tests) > 0) {
				return w, "", nil
			}
		}
		return nil, "the changed tests are flaky: they did not fail the same way twice on the unfixed code", nil
	}
	return nil, why, nil
}

// read decides whether a run on the unfixed code shows the bug.
func (v *verification) read(r, whole, base *run) (_ *witness, why string) {
	if r.sound() {
		return nil, theyPass
	}
	if !r.log.Explains() {
		return v.readExit(r, whole, base)
	}
	w := &witness{run: r}
	why = theyPass
	if broken := newlyBroken(r, base); len(broken) > 0 {
		why = "on the unfixed code " + list(broken) + " did not compile or load, which shows nothing"
	}
	for _, f := range r.log.Failed {
		if !v.change.Covers(f) || base.log.Fails(f.Test) && (v.Proof == verdict.ProveFailure || !v.change.Declares(f)) {
			continue
		}
		if reason := v.beside(f, f.Absent); reason != "" {
			why = f.Name + " " + reason
		} else {
			w.tests = append(w.tests, f)
		}
	}
	if len(w.tests) == 0 {
		return nil, why
	}
	return w, ""
}

// readExit lets the exit code decide, unless a runner should have named the test.
func (v *verification) readExit(r, whole, base *run) (_ *witness, why string) {
	for _, runner := range slices.Concat(r.log.Runners, whole.log.Runners, base.log.Runners) {
		if slices.ContainsFunc(v.change.Tests, runner.Runs) {
			return nil, text.Code(r.Command) + " failed on the unfixed code without any test failing, which shows nothing"
		}
	}
	healthy := base
	if whole.passed() {
		healthy = whole
	}
	absent := r.log.Absence(healthy.log)
	if absent.Message == "" && (r.Exit == process.ExitNotRun || r.Exit == process.ExitNotRun-1) {
		absent.Message = r.detail()
	}
	if reason := v.beside(runlog.Failure{}, absent); reason != "" {
		return nil, "the changed test " + reason
	}
	return &witness{run: r}, ""
}

// beside says how a failure is beside the point, or returns "". Missing code is
// the bug itself only when the repository's own source stumbles over it.
func (v *verification) beside(f runlog.Failure, absent runlog.Absence) string {
	if absent.Message != "" && (absent.RaisedIn == "" || v.change.IsTest(absent.RaisedIn)) {
		return "fails only because code is missing or does not load (" + text.Cut(absent.Message, 200) + "), which shows nothing"
	}
	if name := v.change.Helper(f); name != "" {
		return "tests the new " + name + ", which shows nothing about the code that was there"
	}
	return ""
}

// cite puts a witness in the evidence, and returns how to speak of it.
func (v *verification) cite(w *witness) string {
	all := names(w.tests)
	if len(all) == 0 {
		all = slices.Clone(v.change.Runnable)
	}
	for _, name := range all[:min(len(all), maxTests)] {
		v.evidence.Tests = append(v.evidence.Tests, v.sentence(name))
	}
	if len(all) == 0 {
		return text.Code(w.Command)
	}
	return list(all)
}
