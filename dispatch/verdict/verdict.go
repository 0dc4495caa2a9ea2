// Package verdict holds what a run of an agent came to. It is data only, so
// that the pure core can read it. The ledger stores these values: a JSON name
// here, once released, keeps its meaning.
package verdict

import "time"

// Verdict is the end of one run.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Reason is one line, in sentinel's words, on why the run did not succeed.
	Reason string `json:"reason,omitempty"`
	// Fault is set when the outcome is Infrastructure.
	Fault Fault `json:"fault,omitempty"`
	// RetryAt is when the model's service said that its limit lifts.
	RetryAt time.Time `json:"retry_at,omitzero"`

	// Summary is the agent's own account. It is untrusted text.
	Summary string `json:"summary,omitempty"`
	// Notes are the agent's typed comments, as "kind: text". They are untrusted too.
	Notes []string `json:"notes,omitempty"`

	CostUSD float64       `json:"cost_usd,omitempty"`
	Tokens  Tokens        `json:"tokens,omitzero"`
	Elapsed time.Duration `json:"elapsed,omitempty"`
	Repairs int           `json:"repairs,omitempty"`

	// Base is the default branch's commit that the evidence compares with.
	// Parent is the commit that the work began at: Base, or the tip of a branch
	// being continued. Commit is the work, squashed onto Parent; it is empty
	// when nothing changed.
	Base   string `json:"base,omitempty"`
	Parent string `json:"parent,omitempty"`
	Commit string `json:"commit,omitempty"`

	Evidence Evidence `json:"evidence,omitzero"`
}

// Faulted is the verdict of a run that infrastructure let down.
func Faulted(fault Fault, cause error) Verdict {
	return Verdict{Outcome: Infrastructure, Fault: fault, Reason: cause.Error()}
}

// Outcome says how a run ended.
type Outcome string

const (
	Succeeded Outcome = "succeeded"
	Cancelled Outcome = "cancelled"
	// Infrastructure is a failure that says nothing about the task, and so uses
	// up no attempt.
	Infrastructure Outcome = "infrastructure"

	// The rest are task failures.

	GaveUp       Outcome = "gave_up" // said so, or exited non-zero
	NoChange     Outcome = "no_change"
	TimedOut     Outcome = "timed_out"
	OverBudget   Outcome = "over_budget"
	ChecksFailed Outcome = "checks_failed"
)

// Fault is the kind of an infrastructure failure.
type Fault string

const (
	Launch Fault = "launch" // workspace, tmux, sandbox, set-up or the agent's program
	Gate   Fault = "gate"   // hookgate was not live
	Lost   Fault = "lost"   // the runner ended without a verdict
	Outage Fault = "outage" // the model API failed or could not be reached
	// Missing is found only after the agent has been paid, and waiting does not mend it.
	Missing Fault = "missing" // a test command's program

	Auth    Fault = "auth"
	Billing Fault = "billing"
	Quota   Fault = "quota"
	Model   Fault = "model" // the API does not know the model
	Disk    Fault = "disk"  // too little free space to launch
)

// Shared reports whether every other run would meet the same fault.
func (f Fault) Shared() bool {
	return f == Auth || f == Billing || f == Quota || f == Model || f == Disk
}

// Notice is something that happened during a run.
type Notice struct {
	// Number counts a run's notices from 1, so that one read twice is known.
	Number int        `json:"number"`
	Kind   NoticeKind `json:"kind"`
	// Subject is the refused command or path, or a note's kind.
	Subject string `json:"subject,omitempty"`
	Text    string `json:"text,omitempty"`
}

// NoticeKind says what a Notice is about.
type NoticeKind string

const (
	Denied    NoticeKind = "denied"
	Nudged    NoticeKind = "nudged"
	Steered   NoticeKind = "steered"
	Noted     NoticeKind = "noted"
	Repairing NoticeKind = "repairing"
	Warned    NoticeKind = "warned"
	// Placed names, as its Subject, the fleet's worker that took the run.
	Placed NoticeKind = "placed"
)
