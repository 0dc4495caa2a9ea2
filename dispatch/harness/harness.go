// Package harness says what the runner needs of any coding agent, and holds
// what the sub-packages that drive them share. None of them knows of deadlines,
// the watchdog, git or verification, which are the same for all.
package harness

import (
	"context"
	"io"
	"os/exec"
	"time"

	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
)

// Harness is one way of driving an agent.
type Harness struct {
	// Argv returns the start of the agent's command line, given the configured
	// command. Its program, and any file that it names by absolute path, are made
	// visible in the sandbox.
	Argv func(configured []string) []string
	// Install tells someone who lacks the program how to get it.
	Install string
	// API is set if the agent's model calls go through the runner, which holds
	// the key, counts the tokens and enforces the budget.
	API *modelproxy.API
	// SelfReporting is set if the program tells its own cost and the API's
	// failures. Its turns get no Calls.
	SelfReporting bool
	// Converses is set if the agent can take further turns in one conversation,
	// and can review a change.
	Converses bool
	// Open prepares a conversation. No process runs between its turns.
	Open func(Setup) (Agent, error)
}

// Agent is one conversation.
type Agent interface {
	// Take runs the agent until it stops or ctx ends. None of its processes is
	// left when it returns.
	Take(ctx context.Context, turn Turn) Result
}

// Turn is one stretch of an agent's work.
type Turn struct {
	Prompt string
	// Messages are passed on while the agent works.
	Messages <-chan Message
	// Calls must be read for as long as the agent works.
	Calls <-chan Call
	// Transcript takes text for people to read.
	Transcript io.Writer
	// BudgetUSD is what this turn may cost; zero means no cap.
	BudgetUSD float64
}

// Call is news of a model call: one that waits, one that failed, or with neither
// field set, one that is being answered.
type Call struct {
	// Admit is closed to let the call through.
	Admit   chan<- struct{}
	Failure *modelproxy.Failure
}

// Setup is what a conversation gets from the runner.
type Setup struct {
	// Argv is Harness.Argv with its program resolved.
	Argv []string
	// Command runs argv in the workspace, confined. Ending ctx ends its whole tree.
	Command func(ctx context.Context, argv ...string) *exec.Cmd
	// Dir is a folder for the harness's files, which the agent can only read.
	// Home, once the harness has made it, is one that the agent can write too.
	Dir, Home string
	// Env is what the sandbox lets in of the daemon's environment, and the proxy's.
	Env []string
	// BaseFile reads a file of the repository as no agent has touched it.
	BaseFile func(path string) ([]byte, error)

	// Gate is the command that judges one hook payload under Policy, and GateLive
	// gets a value each time that it reports a session's start to the runner.
	Gate     []string
	GateLive <-chan struct{}
	Policy   hookgate.Policy

	Issue, Attempt int
	Model          string
	// Speed divides back-offs, in rehearsals.
	Speed int

	// Beat is called at each sign of life.
	Beat func()
	// Spent takes each rise in the cost that a program reports, with the tokens
	// that it is for. Used takes tokens that did not pass the proxy.
	Spent func(usd float64, tokens verdict.Tokens)
	Used  func(verdict.Tokens)
}

// ForgetGate drops a report that an earlier process left, before another starts.
func (s Setup) ForgetGate() {
	select {
	case <-s.GateLive:
	default:
	}
}

// Message is a line for an agent at work.
type Message struct {
	Text string
	// Interrupt abandons the call in progress first.
	Interrupt bool
}

// Result is how a turn ended, by the agent's account.
type Result struct {
	// Outcome is empty if the agent claims that the work is done, or was stopped
	// from outside with nothing else amiss.
	Outcome verdict.Outcome
	Fault   verdict.Fault
	Reason  string
	RetryAt time.Time

	Summary string
	// Tests are those that the agent says show its change.
	Tests []string
	// Findings are a reviewer's; nil means that it gave no answer.
	Findings []string
}

// Faulted is the result of a turn that infrastructure let down.
func Faulted(fault verdict.Fault, reason string) Result {
	return Result{Outcome: verdict.Infrastructure, Fault: fault, Reason: reason}
}
