package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/sandbox"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
	"sentinel/hookgate/channel"
)

// part is what an agent is there to do. Each has its own gate, HOME and files.
type part string

const (
	working   part = "agent"
	reviewing part = "reviewer"
)

func (r *run) filesDir(p part) string { return r.scratch(string(p) + "-files") }

func (r *run) homeDir(p part) string { return r.scratch(string(p) + "-home") }

// openAgent starts a conversation in dir, behind a gate of its own.
func (r *run) openAgent(ctx context.Context, box *sandbox.Sandbox, dir string, p part) (harness.Agent, error) {
	policy := r.Policy
	policy.Workspace, policy.Scope, policy.ReadOnly = dir, r.Scope, p == reviewing
	policyFile, socket := filepath.Join(r.filesDir(p), "policy.json"), filepath.Join(r.channelDir(), string(p))
	if err := policy.Write(policyFile); err != nil {
		return nil, err
	}
	gate, err := hookgate.Locate()
	if err != nil {
		return nil, err
	}
	live := make(chan struct{}, 1)
	listener, err := channel.Listen(socket, func(m channel.Message) {
		r.watchdog.beat()
		switch m.Kind {
		case channel.Live:
			select {
			case live <- struct{}{}:
			default:
			}
		case channel.Denial:
			r.notify(verdict.Notice{Kind: verdict.Denied, Subject: m.Subject, Text: m.Text})
		case channel.Note:
			r.notify(verdict.Notice{Kind: verdict.Noted, Subject: m.Subject, Text: m.Text})
		}
	})
	if err != nil {
		return nil, fmt.Errorf("open the gate's channel: %w", err)
	}
	r.closers = append(r.closers, listener.Close)

	var proxied []string
	if r.proxy != nil {
		proxied = r.proxy.Env()
	}
	return r.program.Open(harness.Setup{
		Argv: r.program.argv,
		Command: func(ctx context.Context, argv ...string) *exec.Cmd {
			cmd := box.Command(ctx, sandbox.Agent, dir, argv...)
			cmd.Env, cmd.ExtraFiles = append(cmd.Env, proxied...), []*os.File{r.lock}
			return cmd
		},
		Dir:      r.filesDir(p),
		Home:     r.homeDir(p),
		Env:      slices.Concat(r.allowed, proxied),
		BaseFile: func(path string) ([]byte, error) { return r.workspace.Trusted().Show(ctx, r.Base, path) },
		Gate:     append(gate, "--policy", policyFile, "--channel", socket),
		GateLive: live,
		Policy:   policy,
		Issue:    r.Issue, Attempt: r.Attempt, Model: r.Model, Speed: r.Speed,
		Beat:  r.watchdog.beat,
		Spent: r.account.report,
		Used:  func(tokens verdict.Tokens) { r.use(r.Model, tokens) },
	})
}

// turn lets an agent work until it stops or the deadline passes. Only meanwhile
// can anything in the sandbox reach the model.
func (r *run) turn(ctx context.Context, agent harness.Agent, prompt string) harness.Result {
	// The deadline is on the monotonic clock, which neither a sleeping laptop nor
	// a change of the time of day moves.
	ctx, release := context.WithDeadline(ctx, r.deadline)
	defer release()
	ctx, stop := context.WithCancelCause(ctx)
	watcher := callWatcher{run: r, over: ctx.Done(), stop: stop}
	if !r.program.SelfReporting {
		watcher.calls = make(chan harness.Call)
	}
	if r.proxy != nil {
		defer r.proxy.Open(watcher)()
	}
	var watching sync.WaitGroup
	watching.Go(func() { r.watchdog.watch(ctx, r.nudge) })
	transcript := r.console.Output()
	turn := harness.Turn{Prompt: prompt, Messages: r.messages, Calls: watcher.calls, Transcript: transcript}
	if spent, _ := r.account.spent(); r.BudgetUSD > 0 {
		turn.BudgetUSD = r.BudgetUSD - spent
	}
	result := agent.Take(ctx, turn)
	timedOut := !time.Now().Before(r.deadline)
	r.steerable.Store(false)
	stop(nil)
	watching.Wait()
	transcript.Close()

	for len(r.messages) > 0 {
		if m := <-r.messages; !m.Interrupt {
			r.console.Statusf("The agent stopped before it got: %s", m.Text)
		}
	}
	if errors.Is(context.Cause(ctx), errOverBudget) {
		return harness.Result{Outcome: verdict.OverBudget, Reason: errOverBudget.Error(), Summary: result.Summary}
	}
	// A process that was due to start at the deadline is refused, by no fault of the machine.
	if timedOut && (result.Outcome == "" || result.Fault == verdict.Launch) {
		result.Outcome, result.Fault, result.Reason = verdict.TimedOut, "", fmt.Sprintf("the agent ran past its %s", r.Timeout)
	}
	return result
}
