package harness

import (
	"fmt"
	"strings"
	"time"

	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

const (
	// GateSilent is the reason when no hook reached the gate.
	GateSilent = "hookgate never reported the start of the session; check that no system-wide setting of the agent's program turns hooks off"
	// MaxGateFailures is how many calls in a row the gate may fail to judge.
	// Each of them is blocked, so the agent could only waste its budget.
	MaxGateFailures = 3
	// apiRetries is Claude Code's own default.
	apiRetries = 10
)

// Retries is how often a failed model call is made again.
func (s Setup) Retries() int { return apiRetries / s.Speed }

// GateBroken is the result of a turn whose gate ran and failed.
func GateBroken(cause string) Result {
	return Faulted(verdict.Gate, "hookgate is not working: "+cause)
}

// APIFailed is the result of a turn that ended on a failed model call.
func APIFailed(api *modelproxy.API, f modelproxy.Failure) Result {
	var advice string
	switch f.Fault {
	case "":
		return Result{Outcome: verdict.GaveUp, Reason: "the model refused the request"}
	case verdict.Auth:
		advice = "the model API refused the credential; check " + strings.Join(api.Variables(), " or ")
	case verdict.Billing:
		advice = "the model API refused for billing reasons; check the account's credit"
	case verdict.Quota:
		advice = "the model API's usage limit is reached"
	case verdict.Model:
		advice = "the model API does not know the model; check the configured name"
	default:
		advice = "the model API failed or could not be reached"
	}
	result := Faulted(f.Fault, fmt.Sprintf("%s (%s)", advice, f.Message))
	result.RetryAt = f.RetryAt.UTC().Truncate(time.Second)
	return result
}

// Crashed is the result of a process that ended without being asked to. One
// that did so before it began the task cannot have failed at it.
func Crashed(program, exit, complaint string, began bool) Result {
	reason := program + " ended with " + exit
	if complaint != "" {
		reason += ": " + complaint
	}
	if !began {
		return Faulted(verdict.Launch, reason)
	}
	return Result{Outcome: verdict.GaveUp, Reason: reason}
}
