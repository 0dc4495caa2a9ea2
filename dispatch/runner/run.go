package runner

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/runner/console"
	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify"
	"sentinel/dispatch/workspace"
	"sentinel/internal/config"
	"sentinel/internal/environ"
	"sentinel/internal/folder"
	"sentinel/internal/redact"
)

const (
	maxRepairs = 2
	// maxWaiting is how many messages may wait for the agent.
	maxWaiting = 32
	// minTokenBytes tells a real token from a placeholder such as "postgres".
	minTokenBytes = 20
)

//go:embed repair.md
var repairFooter string

// run is one run in progress.
type run struct {
	Spec
	dir record.Dir
	// lock is the run's. The agent's keeper holds it too, so that a run whose runner
	// was killed is live for as long as its agent is.
	lock *os.File
	// environ is the daemon's, and allowed the part of it that may enter the sandbox.
	environ, allowed []string
	secrets          *redact.Redactor
	console          *console.Console
	notices          notices

	program   program
	proxy     *modelproxy.Proxy // nil unless the harness is proxied
	workspace *workspace.Workspace
	sandbox   *sandbox.Sandbox
	residue   residue
	closers   []func() error

	account  account
	deadline time.Time
	watchdog watchdog
	messages chan harness.Message
	// steerable is set while a message would reach the working agent.
	steerable atomic.Bool

	// verdict is filled in as the run goes, and tests are those the agent named last.
	verdict verdict.Verdict
	tests   []string
	// uncaptured is set while the workspace may hold work that no commit does.
	uncaptured bool
	// room is the disk space that was free at the start, and starved is set once
	// it has run out.
	room    int64
	starved bool
}

func newRun(spec Spec, dir record.Dir) *run {
	return &run{
		Spec: spec, dir: dir,
		account:  account{note: func(usd float64) { _ = dir.Spend(usd) }},
		watchdog: watchdog{Watchdog: spec.scaledWatchdog()},
		notices:  notices{counts: map[verdict.NoticeKind]int{}},
		messages: make(chan harness.Message, maxWaiting),
		verdict:  verdict.Verdict{Base: spec.Base, Parent: spec.Parent},
	}
}

func (r *run) receive(h control.Handoff) {
	r.environ, r.allowed = h.Environ, sandbox.Environ(r.Config.Sandbox, h.Environ, keyVariables()...)
	secrets := append(ModelSecrets(h.Environ), h.Secrets...)
	// sandbox.env may admit a registry's token, which the agent must not pass on.
	for name, value := range environ.Parse(r.allowed) {
		if redact.SecretName(name) && len(value) >= minTokenBytes {
			secrets = append(secrets, value)
		}
	}
	r.secrets = redact.New(secrets...)
}

func (r *run) carryOut(ctx context.Context) verdict.Verdict {
	began := time.Now()
	r.console.Statusf("Attempt %d: %s harness, model %s, %s allowed. A line typed here goes to the agent.", r.Attempt, r.Harness, r.Model, r.Timeout)
	r.steerable.Store(true)
	err := r.work(ctx)
	r.steerable.Store(false)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errCancelled):
		r.end(harness.Result{Outcome: verdict.Cancelled, Reason: "cancelled while it ran"})
	case cause != nil && r.verdict.Outcome != verdict.Succeeded:
		r.end(harness.Faulted(verdict.Lost, cause.Error()))
	case r.verdict.Outcome != verdict.Succeeded && (r.starved || r.lacks(fullBytes)):
		// Whatever failed says nothing about the task.
		r.end(harness.Faulted(verdict.Disk, errDiskFull.Error()))
	case err != nil:
		r.fault(err)
	}
	if err := r.keepWork(ctx); err != nil && r.verdict.Outcome == verdict.Succeeded {
		r.fault(err)
	} else if err != nil {
		r.console.Statusf("The unfinished work could not be kept: %v", err)
	}
	r.close()

	v := r.verdict
	v.CostUSD, v.Tokens = r.account.spent()
	v.Elapsed, v.Notes = time.Since(began), r.notices.notes()
	v = clean(v, r.console.Clean)
	r.console.Statusf("Outcome: %s; %s", v.Outcome, cmp.Or(v.Reason, string(v.Evidence.Grade)))
	return v
}

// work sets the verdict's outcome, or returns an error of infrastructure.
func (r *run) work(ctx context.Context) (err error) {
	if r.room, err = r.dir.FreeBytes(); err != nil {
		return err
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	agent, err := r.openAgent(ctx, r.sandbox, r.workspace.Dir, working)
	if err != nil {
		return err
	}
	r.deadline = time.Now().Add(r.scaled(r.Timeout))
	for prompt := r.Prompt; ; {
		if err := r.attempt(ctx, agent, prompt); err != nil {
			return err
		}
		if r.verdict.Outcome != verdict.ChecksFailed || r.verdict.Repairs == maxRepairs || !r.canGoOn() {
			break
		}
		r.repairing(r.verdict.Reason)
		prompt = verify.Feedback(r.verdict.Evidence) + repairFooter
	}
	if r.verdict.Outcome == verdict.Succeeded && r.Level == config.Thorough {
		r.scrutinise(ctx, agent)
	}
	return nil
}

// attempt gives the agent one turn and judges what it leaves.
func (r *run) attempt(ctx context.Context, agent harness.Agent, prompt string) error {
	r.steerable.Store(true)
	result := r.turn(ctx, agent, prompt)
	r.verdict.Commit, r.uncaptured = "", true
	r.verdict.Summary = cmp.Or(result.Summary, r.verdict.Summary)
	if len(result.Tests) > 0 {
		r.tests = result.Tests
	}
	if r.end(result); result.Outcome != "" || ctx.Err() != nil {
		return ctx.Err()
	}
	return r.despiteFullDisk(ctx, func() error { return r.judge(ctx) })
}

func (r *run) judge(ctx context.Context) error {
	if err := r.capture(ctx); err != nil {
		return err
	}
	if r.verdict.Commit == "" {
		r.verdict.Evidence = verdict.Evidence{}
		r.end(harness.Result{Outcome: verdict.NoChange, Reason: "the agent changed nothing"})
		return nil
	}
	return r.verify(ctx)
}

func (r *run) verify(ctx context.Context) error {
	r.console.Statusf("Verifying %.12s", r.verdict.Commit)
	progress := r.console.Output()
	defer progress.Close()
	limits := r.Config.Verifying
	limits.Timeout = r.checkLimit()
	evidence, err := verify.Run(ctx, verify.Request{
		Store: r.workspace.Trusted(), Sandbox: r.sandbox,
		Dir: r.scratch("verify"), CacheDir: r.cacheDir(),
		Base: r.Base, Parent: r.Parent, Commit: r.verdict.Commit,
		Proof: r.Proof, Scope: r.Scope, Commands: r.Config.Commands, Limits: limits,
		Named: r.tests, Secrets: r.secrets, Progress: progress,
	})
	if err != nil {
		return fmt.Errorf("verify the work: %w", err)
	}
	r.verdict.Evidence = evidence
	switch {
	case evidence.Grade != "":
		r.end(harness.Result{Outcome: verdict.Succeeded})
	case r.lacks(fullBytes):
		return errDiskFull
	default:
		r.end(harness.Result{Outcome: verdict.ChecksFailed, Reason: evidence.Cause})
	}
	return nil
}

// canGoOn reports whether the agent can be given another turn.
func (r *run) canGoOn() bool {
	return r.program.Converses && time.Now().Before(r.deadline) && !r.overBudget()
}

func (r *run) repairing(why string) {
	r.verdict.Repairs++
	r.notify(verdict.Notice{Kind: verdict.Repairing, Text: why})
}

func (r *run) end(result harness.Result) {
	v := &r.verdict
	v.Outcome, v.Fault, v.Reason, v.RetryAt = result.Outcome, result.Fault, result.Reason, result.RetryAt
}

func (r *run) fault(err error) { r.end(harness.Faulted(FaultOf(err), err.Error())) }

// FaultOf says what kind of fault an error outside the agent is.
func FaultOf(err error) verdict.Fault {
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return verdict.Disk
	case errors.Is(err, verify.ErrCannotStart):
		return verdict.Missing
	}
	return verdict.Launch
}

func (r *run) close() {
	for _, release := range r.closers {
		_ = release()
	}
	_ = folder.Remove(r.channelDir())
}

func (r *run) scratch(name string) string { return filepath.Join(r.dir.Work(), name) }

// cacheDir is the repository's own, so that none fills or reads another's caches.
func (r *run) cacheDir() string { return filepath.Join(r.StateDir, "cache", filepath.Base(r.Mirror)) }
