package verdict

import "time"

// Proof is what a playbook asks the evidence to show.
type Proof string

const (
	// ProveFix asks for a test that fails without the change and passes with it.
	ProveFix Proof = "fix"
	// ProveFailure asks for tests alone, which fail where the suite passed.
	ProveFailure Proof = "replicate"
	// ProveChecks asks only that lint and tests pass.
	ProveChecks Proof = "checks"
)

// Grade is how much the evidence shows.
type Grade string

const (
	Proven     Grade = "proven"
	Tested     Grade = "tested"
	Unverified Grade = "unverified"
)

// Evidence is what sentinel ran itself, and what follows from it.
type Evidence struct {
	// Grade is empty when the result failed verification.
	Grade Grade `json:"grade,omitempty"`
	// Cause is one sentence on why the grade is what it is, or why it failed.
	Cause  string  `json:"cause,omitempty"`
	Checks []Check `json:"checks,omitempty"`
	// Tests names the new or changed tests that failed without the fix.
	Tests []string `json:"tests,omitempty"`
	// Warnings are what a reviewer must not miss, such as a weakened test or
	// lint that already failed on the base.
	Warnings []string `json:"warnings,omitempty"`
	// Findings come from the thorough level's review and clone check.
	Findings []string `json:"findings,omitempty"`
	// Files lists the changed paths.
	Files []string `json:"files,omitempty"`
	// TestDiff is the start of the change to the tests, for a replicate's report.
	TestDiff string `json:"test_diff,omitempty"`
}

// Check is one command run on one tree.
type Check struct {
	Kind    CheckKind `json:"kind"`
	Tree    Tree      `json:"tree"`
	Command string    `json:"command"`
	Passed  bool      `json:"passed"`
	// Detail says how it failed, such as "exit 1" or "timed out".
	Detail  string        `json:"detail,omitempty"`
	Output  string        `json:"output,omitempty"`
	Elapsed time.Duration `json:"elapsed,omitempty"`
}

// CheckKind says which list a Check's command came from.
type CheckKind string

const (
	Setup CheckKind = "setup"
	Lint  CheckKind = "lint"
	Test  CheckKind = "test"
)

// Tree says which code a Check ran on.
type Tree string

const (
	BaseTree   Tree = "base"       // the base, unchanged
	BeforeTree Tree = "base+tests" // the base with only the test changes
	ResultTree Tree = "result"
	// OldTestsTree is the result with the base's tests in the place of its own.
	OldTestsTree Tree = "result+old tests"
)
