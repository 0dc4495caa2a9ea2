package verify

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"sentinel/dispatch/process"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify/lazy"
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/text"
)

const (
	// readBytes is how much of each end of a command's output is read for tests.
	readBytes = 8 << 20
	// The evidence keeps much less.
	keptOfFailure = 6 << 10
	keptOfPass    = 1 << 10
)

var errOutOfTime = errors.New("out of time")

// setupError is a failure of a set-up command.
type setupError struct{ verdict.Check }

func (e setupError) Error() string {
	return fmt.Sprintf("the set-up command %s failed on the %s (%s); check agent_overrides.agent_setup_commands: %s",
		text.Code(e.Command), e.Tree, e.Detail, text.Line(text.Tail(e.Output, 300)))
}

// tree is a commit to run commands on.
type tree struct {
	name   verdict.Tree
	commit string
}

func (v *verification) result() tree { return tree{verdict.ResultTree, v.Commit} }

// overlay returns the base with the result's version of paths.
func (v *verification) overlay(ctx context.Context, name verdict.Tree, paths []string) (tree, error) {
	commit, err := v.Store.Overlay(ctx, v.Base, v.Commit, paths)
	return tree{name, commit}, err
}

// run is a command that has ended.
type run struct {
	Command string
	Exit    int
	Output  string
	Elapsed time.Duration
	// Dir is where it ran, which its output may mention.
	Dir string

	log *runlog.Log
}

// passed also looks at the output, since a pipe can swallow the exit code.
func (r *run) passed() bool {
	return r.Exit == 0 && !slices.ContainsFunc(r.log.Failed, func(f runlog.Failure) bool { return !r.log.Passed[f.Test] })
}

// sound is passed, but for the runners that fail when there are no tests yet.
func (r *run) sound() bool { return r.passed() || r.log.Empty && !r.log.Explains() }

// try runs a command on a tree, checking that out first if need be, and adds it
// to the evidence.
func (v *verification) try(ctx context.Context, t tree, kind verdict.CheckKind, command string) (*run, error) {
	if err := v.prepare(ctx, t); err != nil {
		return nil, err
	}
	return v.execute(ctx, t, kind, command)
}

func (v *verification) prepare(ctx context.Context, t tree) error {
	if v.checkedOut == t.commit {
		return nil
	}
	v.checkedOut = ""
	if err := v.Store.Checkout(ctx, v.Dir, t.commit); err != nil {
		return err
	}
	for _, command := range v.Commands.Setup {
		r, err := v.execute(ctx, t, verdict.Setup, command)
		if err != nil {
			return err
		}
		if r.Exit != 0 {
			return setupError{v.evidence.Checks[len(v.evidence.Checks)-1]}
		}
	}
	v.checkedOut = t.commit
	return nil
}

func (v *verification) execute(ctx context.Context, t tree, kind verdict.CheckKind, command string) (*run, error) {
	fmt.Fprintf(v.Progress, "%s on the %s: %s\n", kind, t.name, text.Line(command))
	role := sandbox.Verify
	if t.name == verdict.BaseTree {
		role = sandbox.Base
	}
	cmd := v.Sandbox.Command(ctx, role, v.Dir, "sh", "-c", command)
	if kind == verdict.Test {
		again := slices.ContainsFunc(v.evidence.Checks, func(c verdict.Check) bool { return c.Tree == t.name && c.Command == command })
		cmd.Env = append(cmd.Env, runlog.Env(cmd.Env, again)...)
	}
	output := process.NewOutput(readBytes, readBytes)
	cmd.Stdout, cmd.Stderr = output, output
	start := time.Now()
	err := cmd.Run()
	r := &run{Command: command, Output: v.Secrets.String(output.String()), Elapsed: time.Since(start), Dir: v.Dir}
	r.log = runlog.Read(r.Output, r.Dir)
	var exit *exec.ExitError
	switch {
	case err != nil && ctx.Err() != nil:
		r.Exit = -1
		v.record(t.name, kind, r)
		return nil, ctx.Err()
	case errors.As(err, &exit):
		r.Exit = exit.ExitCode()
	case err != nil:
		return nil, fmt.Errorf("running %q: %w", command, err)
	}
	if kind != verdict.Setup || r.Exit != 0 {
		v.record(t.name, kind, r)
	}
	return r, nil
}

func (v *verification) record(name verdict.Tree, kind verdict.CheckKind, r *run) {
	check := verdict.Check{Kind: kind, Tree: name, Command: r.Command, Passed: r.passed(), Elapsed: r.Elapsed}
	check.Output = text.Tail(r.log.Text(), keptOfPass)
	if !check.Passed {
		check.Detail, check.Output = r.detail(), excerpt(r.log.Text())
	}
	v.evidence.Checks = append(v.evidence.Checks, check)
}

func (r *run) detail() string {
	switch {
	case r.Exit < 0:
		return "timed out"
	case r.Exit == 0:
		return "a test failed, despite exit 0"
	}
	return fmt.Sprint("exit ", r.Exit)
}

var firstFailure = lazy.Regexp(`(?m)^\s*(?:--- FAIL|FAIL|not ok|✖|● |panic:|error\b|=+ (?:FAILURES|ERRORS)|failures:)`)

// excerpt keeps the first failure and the closing summary.
func excerpt(output string) string {
	if len(output) <= keptOfFailure {
		return output
	}
	const lead, tail = 1 << 10, 2 << 10
	body, end := text.Cut(output, len(output)-tail), text.Tail(output, tail)
	if at := firstFailure().FindStringIndex(body); at != nil && at[0] > lead {
		body = "[…]\n" + text.Tail(body, len(body)-at[0]+lead)
	}
	return text.Cut(body, keptOfFailure-tail) + "\n[…]\n" + end
}

// cutShort explains an error that is the change's doing, not the machine's.
func (v *verification) cutShort(ctx context.Context, err error) (reason string, ok bool) {
	var setup setupError
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), errOutOfTime):
		return fmt.Sprintf("the checks timed out after %s (sentinel.verification.timeout_minutes)", v.Limits.Timeout), true
	case errors.As(err, &setup) && setup.Tree != verdict.BaseTree:
		return fmt.Sprintf("the set-up command %s fails on the %s", text.Code(setup.Command), setup.Tree), true
	}
	return "", false
}
