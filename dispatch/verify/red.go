package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinel/dispatch/process"
	"sentinel/dispatch/verify/lazy"
	"sentinel/dispatch/verify/narrow"
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/text"
)

// ErrCannotStart means that a test command's program is missing, which waiting will not mend.
var ErrCannotStart = errors.New("the test command cannot start")

// unstop runs both sides again if the base's first failure hid its other tests.
func (v *verification) unstop(ctx context.Context, r, base *run) (_, _ *run, err error) {
	if !base.log.Stopped {
		return r, base, nil
	}
	command := narrow.Unstopped(r.Command, base.log)
	if command == "" {
		return r, base, nil
	}
	if r, err = v.try(ctx, v.result(), r.as(command)); err != nil {
		return nil, nil, err
	}
	base, err = v.onBase(ctx, r.step)
	return r, base, err
}

// weighRed judges a suite that fails on both sides, with no new failure named.
func (v *verification) weighRed(ctx context.Context, r, base *run) (rejection string, err error) {
	command := text.Code(r.Command)
	if missing := base.lacks(); missing != "" && r.Exit == base.Exit {
		return "", fmt.Errorf("%w: %s (%s); install the program, add its folder to sandbox.read, or correct agent_overrides.agent_test_commands", ErrCannotStart, command, missing)
	}
	v.warnRed(base)
	readable := r.log.Explains() && base.log.Explains()
	switch {
	case readable && r.log.Passes < base.log.Passes && len(v.change.Tampering) == 0:
		return command + " passes fewer tests with the change than without it.", nil
	case !readable || r.log.Stopped || len(r.Output) >= 2*readBytes || strings.Contains(entersFolder().ReplaceAllString(r.Command, ""), "&&"):
		v.doubts("the suite already fails on the base in a way that may hide other failures")
	}

	tests := v.selection(r.log)
	narrowed := narrow.Command(r.Command, base.log, tests)
	var own *run
	harmless := new(runlog.Log)
	if narrowed != "" {
		if own, err = v.try(ctx, v.result(), r.as(narrowed)); err != nil {
			return "", err
		}
		if own.passed() {
			harmless = own.log
		}
	}
	if !readable && r.log.ComplainsMore(base.log, harmless, v.change.Runnable) {
		return command + " already fails on the base, and reports more with the change.", nil
	}
	if own != nil {
		if own.passed() {
			return "", nil
		}
		// Without its wrapper the command may fail for reasons of its own, so only
		// what the whole suite bears out or could not reach is held against it.
		failed := slices.DeleteFunc(slices.Clone(own.log.Failed), func(f runlog.Failure) bool {
			chosen := slices.ContainsFunc(tests, func(t narrow.Test) bool { return slices.Contains(f.Declared(), t.Name) })
			return r.log.Passed[f.Test] || base.log.Fails(f.Test) && !chosen
		})
		if len(failed) > 0 {
			return "The change's own tests fail: " + list(names(failed)) + ".", nil
		}
		if len(own.log.Runners) == 0 && !readable || own.log.Passes == 0 && len(own.log.Broken) > len(newlyBroken(own, r)) {
			return "The change's own tests do not pass: " + text.Code(narrowed) + " fails.", nil
		}
	}
	if !readable || r.log.Passes == 0 {
		return command + " fails with the change, as it does on the base, and no test of the change could be seen to pass.", nil
	}
	return "", nil
}

func (v *verification) warnRed(base *run) {
	what := base.detail()
	if base.log.Explains() {
		what = list(append(names(base.log.Failed), base.log.Broken...))
	}
	v.warn("%s already fails on the base: %s.", text.Code(base.Command), what)
}

var (
	notFound = lazy.Regexp(`(?m)^sh: .* not found$`)
	// Python and make have exit codes of their own for the same thing.
	notStarted   = lazy.Regexp(`(?m)^\S*python[\d.]*: No module named \w+$|^g?make\S*: [\w.-]+: No such file or directory$`)
	entersFolder = lazy.Regexp(`^cd [^;&|]+&&`)
)

// lacks returns the line which says that the command's program is missing, or "".
func (r *run) lacks() string {
	switch {
	case r.Exit == process.ExitNotRun:
		return notFound().FindString(r.Output)
	case r.Exit != 0 && len(r.log.Runners) == 0:
		return notStarted().FindString(r.Output)
	}
	return ""
}
