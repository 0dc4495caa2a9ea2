// Package fleet carries out runs on other machines, through Temporal. The
// daemon's Executor starts one workflow for each run, and a Worker carries out
// its one activity with an ordinary dispatch.Pool. Whatever else the two tell
// each other is a signal to that workflow, and both read its history, so either
// can be cut off and catch up. The package knows nothing of GitHub or the
// ledger, retries no run, and publishes nothing.
package fleet

import (
	"time"

	"sentinel/dispatch/verdict"
)

// These names are in Temporal's histories, and keep their meaning.
const (
	workflowName = "sentinel-attempt"
	activityName = "run"

	// reportSignal goes from the worker to the daemon, and the other two back.
	reportSignal  = "report"
	messageSignal = "message"
	commitsSignal = "commits"
)

// Temporal takes 2 MB in one payload and 50 MB in one history. Bytes grow by a
// third there, so the three totals come to 45 MB.
const (
	maxOrderBytes = 1 << 20
	pieceBytes    = 256 << 10

	maxResultBytes  = 16 << 20
	maxCarriedBytes = 8 << 20
	maxLogBytes     = 8 << 20
)

// lease is how long a worker may go unheard before its run is lost. Processes
// stall no less in a rehearsal, so speed leaves it ten seconds.
func lease(speed int) time.Duration {
	return max(2*time.Minute/time.Duration(max(speed, 1)), 10*time.Second)
}

// report is what is new in a run. One that arrives twice changes nothing.
type report struct {
	Notices []verdict.Notice `json:"notices,omitempty"`
	CostUSD float64          `json:"cost_usd,omitempty"`
	Log     piece            `json:"log,omitzero"`
	Bundle  piece            `json:"bundle,omitzero"`
	Answer  answer           `json:"answer,omitzero"`
}

// message is an operator's line for the agent.
type message struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// answer says whether a message reached the agent.
type answer struct {
	ID    string `json:"id"`
	Error string `json:"error,omitempty"`
}
