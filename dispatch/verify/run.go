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
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/text"
)

// readBytes is how much of each end of a command's output is read for tests.
var readBytes = 8 << 20

var errOutOfTime = errors.New("out of time")

// setupError is a failure of a set-up command.
type setupError struct{ verdict.Check }

func (e setupError) Error() string {
	return fmt.Sprintf("the set-up command %s failed on the %s (%s); check agent_overrides.agent_setup_commands: %s",
		text.Code(e.Command), e.Tree, e.Detail, text.Line(text.Tail(e.Output, 300)))
}

// step is a command to run.
type step struct {
	Kind    verdict.CheckKind
	Command string
	// After are the commands that are configured before it. They may make what it
	// needs, as a build does, so it runs only where they have.
	After []string
}

func steps(kind verdict.CheckKind, commands []string) []step {
	all := make([]step, len(commands))
	for i, command := range commands {
		all[i] = step{kind, command, commands[:i]}
	}
	return all
}

// as returns s with another form of its command, such as a narrowed one.
func (s step) as(command string) step { return step{s.Kind, command, s.After} }

// run is a step that has ended.
type run struct {
	step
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

// try runs a step on a tree, and adds it to the evidence.
func (v *verification) try(ctx context.Context, t tree, s step) (*run, error) {
	if err := v.prepare(ctx, t, s.Kind); err != nil {
		return nil, err
	}
	for _, earlier := range steps(s.Kind, s.After) {
		if !v.checkout.hasRun(earlier.Command) {
			if _, err := v.execute(ctx, t, earlier); err != nil {
				return nil, err
			}
		}
	}
	return v.execute(ctx, t, s)
}

// execute runs a step in the checkout as it is.
func (v *verification) execute(ctx context.Context, t tree, s step) (*run, error) {
	fmt.Fprintf(v.Progress, "%s on the %s: %s\n", s.Kind, t.name, text.Line(s.Command))
	v.checkout.ran = append(v.checkout.ran, s)
	role := sandbox.Verify
	if t.name == verdict.BaseTree {
		role = sandbox.Base
	}
	cmd := v.Sandbox.Command(ctx, role, v.Dir, "sh", "-c", s.Command)
	if s.Kind == verdict.Test {
		again := slices.ContainsFunc(v.evidence.Checks, func(c verdict.Check) bool { return c.Tree == t.name && c.Command == s.Command })
		cmd.Env = append(cmd.Env, runlog.Env(cmd.Env, again)...)
	}
	output := process.NewOutput(readBytes, readBytes)
	cmd.Stdout, cmd.Stderr = output, output
	start := time.Now()
	err := cmd.Run()
	r := &run{step: s, Output: v.Secrets.String(output.String()), Elapsed: time.Since(start), Dir: v.Dir}
	r.log = runlog.Read(r.Output, r.Dir)
	var exit *exec.ExitError
	switch {
	case err != nil && ctx.Err() != nil:
		r.Exit = -1
		v.record(t.name, r)
		return nil, ctx.Err()
	case errors.As(err, &exit):
		r.Exit = exit.ExitCode()
	case err != nil:
		return nil, fmt.Errorf("running %q: %w", s.Command, err)
	}
	if s.Kind != verdict.Setup || r.Exit != 0 {
		v.record(t.name, r)
	}
	return r, nil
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
