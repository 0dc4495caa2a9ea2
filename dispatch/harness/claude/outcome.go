package claude

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
)

// outcome reads the end of a turn from the events' fields, never from their prose.
func (s *stream) outcome(fromOutside bool, exit, complaint string) harness.Result {
	switch {
	case s.aborted != nil:
		return *s.aborted
	case fromOutside && !s.prompted && !s.resume:
		return harness.Faulted(verdict.Gate, gateSilent)
	case fromOutside && s.apiError != "" && s.apiError != "invalid_request":
		// The time went on retries, which says nothing about the task.
		return s.apiFault("")
	case fromOutside:
		return harness.Result{Summary: s.said}
	case !s.result.Exists() || !s.in.closed || !s.prompted:
		return s.crash(exit, complaint)
	}

	answer := s.result.Get("structured_output")
	result := harness.Result{
		Summary:  cmp.Or(answer.Get("summary").Str, s.said),
		Tests:    list(answer.Get("tests")),
		Findings: list(answer.Get("findings")),
	}
	switch ending := s.result.Get("terminal_reason").Str; ending {
	case "api_error":
		if s.apiError != "invalid_request" {
			return s.apiFault(s.result.Get("result").Str)
		}
		result.Outcome, result.Reason = verdict.GaveUp, "the model refused the request"
	case "budget_exhausted":
		result.Outcome, result.Reason = verdict.OverBudget, "the agent spent its budget"
	case "completed", "structured_output_retry_exhausted":
		// With no answer in the right form, the checks alone judge the work.
		if answer.Get("status").Str == "gave_up" {
			result.Outcome, result.Reason = verdict.GaveUp, "the agent gave up"
		}
	default:
		result.Outcome, result.Reason = verdict.GaveUp, "the agent stopped early: "+cmp.Or(ending, "a hook blocked its prompt")
	}
	return result
}

// crash is for a process that ended without being asked to. One that did so
// before it had the task cannot have failed at it.
func (s *stream) crash(exit, complaint string) harness.Result {
	reason := "claude ended with " + exit
	if complaint = cmp.Or(complaint, s.result.Get("errors.0").Str); complaint != "" {
		reason += ": " + complaint
	}
	if !s.prompted {
		return harness.Faulted(verdict.Launch, reason)
	}
	return harness.Result{Outcome: verdict.GaveUp, Reason: reason, Summary: s.said}
}

var advice = map[verdict.Fault]string{
	verdict.Auth:    "the model API refused the credential; check ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN",
	verdict.Billing: "the model API refused for billing reasons; check the account's credit",
	verdict.Quota:   "the model API's usage limit is reached",
	verdict.Model:   "the model API does not know the model; check the configured name",
	verdict.Outage:  "the model API failed or could not be reached",
}

func (s *stream) apiFault(detail string) harness.Result {
	fault := faultOf(s.apiError)
	result := harness.Faulted(fault, fmt.Sprintf("%s (%s)", advice[fault], cmp.Or(detail, s.apiError)))
	result.RetryAt = s.retryAt
	return result
}

func faultOf(apiError string) verdict.Fault {
	switch apiError {
	case "authentication_failed", "oauth_org_not_allowed":
		return verdict.Auth
	case "billing_error":
		return verdict.Billing
	case "rate_limit":
		return verdict.Quota
	case "model_not_found":
		return verdict.Model
	}
	return verdict.Outage
}

// list is nil only if there is no array.
func list(array gjson.Result) []string {
	if !array.IsArray() {
		return nil
	}
	items := []string{}
	for _, item := range array.Array() {
		items = append(items, item.String())
	}
	return items
}
