package doctor

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinel/dispatch"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/folder"
)

//go:embed trial.sh
var trialScript string

const (
	trialRun      = "trial"
	commandRemedy = "make it pass in a fresh clone; agent_overrides.agent_setup_commands installs what it needs, " +
		"and sandbox.read and sandbox.env show it more of this machine"
)

// trial is a real run, through tmux, the runner and the sandbox, whose agent is
// a script that tries the gate and the project's commands.
type trial struct {
	*exam
	blocked  string
	commands config.Commands
	// reports counts the script's notes, and denied is set once the gate has told of its refusal.
	reports int
	denied  bool
}

func (e *exam) trial(ctx context.Context, job dispatch.Job) {
	t := &trial{exam: e, commands: job.Config.Commands}
	if blocked := job.Config.Agents.Blocked; len(blocked) > 0 {
		t.blocked = blocked[0]
	}
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": t.blocked}})
	job.Harness, job.Model, job.Attempt, job.Timeout = config.Command, "none", 1, job.Config.Verifying.Timeout
	job.Command = slices.Concat([]string{"sh", "-c", trialScript, trialRun, string(payload)}, t.all())
	job.Config.Watchdog.Enabled = false
	e.Doing("setting up a workspace")
	v, err := t.run(ctx, job)
	switch setup := v.Evidence.Checks; {
	case err != nil:
		e.fail("trial run", err, "check that "+string(e.Dir)+" can be written")
	case len(setup) > 0 && setup[0].Kind == verdict.Setup:
		e.report(Finding{Check: "setup", Result: Failed, Detail: setup[0].Command + ": " + setup[0].Detail, Output: setup[0].Output, Remedy: commandRemedy})
	case v.Outcome == verdict.TimedOut:
		e.fail("trial run", errors.New("the commands ran past their time"), "raise sentinel.verification.timeout_minutes")
	case t.reports == 0 && v.Outcome == verdict.GaveUp:
		e.fail("gate", errors.New("nothing came from the gate inside the sandbox"), "a wrapper in sandbox.command must show sentinel's programs and its state folder")
	case t.reports <= len(t.all()):
		e.fail("trial run", errors.New(v.Reason), "agents would meet the same fault; mend it, and run `sentinel doctor` again")
	}
}

func (t *trial) all() []string { return slices.Concat(t.commands.Lint, t.commands.Test) }

// run uses a state folder of its own, which a daemon's sweep leaves alone.
func (t *trial) run(ctx context.Context, job dispatch.Job) (v verdict.Verdict, err error) {
	self, err := os.Executable()
	if err != nil {
		return v, err
	}
	dir, err := os.MkdirTemp(string(t.Dir), "doctor-")
	if err != nil {
		return v, err
	}
	defer func() { err = errors.Join(err, folder.Remove(dir)) }()
	pool, err := dispatch.NewPool(dispatch.Options{StateDir: dir, Executable: self, Environ: os.Environ()})
	if err != nil {
		return v, err
	}
	defer pool.Close()
	// A run outlives whoever started it, so an interrupt must end it and see it gone.
	defer context.AfterFunc(ctx, func() { _ = pool.Cancel(trialRun) })()
	return pool.Run(context.WithoutCancel(ctx), trialRun, func(context.Context) (dispatch.Job, error) { return job, nil }, t.hear)
}

func (t *trial) hear(n verdict.Notice) {
	t.denied = t.denied || n.Kind == verdict.Denied
	commands := t.all()
	if n.Kind != verdict.Noted || t.reports > len(commands) {
		return
	}
	status, output, _ := strings.Cut(n.Text, " ")
	if t.reports == 0 {
		t.gate(status)
	} else {
		t.command(t.reports-1, status, output)
	}
	if t.reports < len(commands) {
		t.Doing("running " + commands[t.reports])
	}
	t.reports++
}

func (t *trial) gate(status string) {
	if len(t.commands.Setup) > 0 {
		t.pass("setup", strings.Join(t.commands.Setup, "; "))
	}
	switch {
	case t.blocked == "":
		t.report(Finding{Check: "gate", Result: Warned, Detail: "it is live, but blocks no command", Remedy: "list some in agent_overrides.blocked_git_commands"})
	case status != "2" || !t.denied:
		t.fail("gate", fmt.Errorf("it did not refuse `%s` (exit %s)", t.blocked, status), "`sentinel hookgate validate` checks its rules")
	default:
		t.pass("gate", fmt.Sprintf("it is live in the sandbox, and refused `%s`", t.blocked))
	}
}

func (t *trial) command(i int, status, output string) {
	f := Finding{Check: "test", Result: Failed, Detail: fmt.Sprintf("%s: exit %s in the sandbox", t.all()[i], status), Output: output, Remedy: commandRemedy}
	if i < len(t.commands.Lint) {
		// Lint that fails on the base is only reported, and fails no attempt.
		f.Check, f.Result = "lint", Warned
	}
	if status == "0" {
		t.pass(f.Check, t.all()[i]+" passes in the sandbox")
		return
	}
	t.report(f)
}
