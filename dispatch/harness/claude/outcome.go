package claude

import (
	"cmp"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

// outcome reads the end of a turn from the events' fields, never from their prose.
func (s *stream) outcome(fromOutside bool, exit, complaint string) harness.Result {
	switch {
	case s.aborted != nil:
		return *s.aborted
	case fromOutside && !s.prompted && !s.resume:
		return harness.Faulted(verdict.Gate, harness.GateSilent)
	case fromOutside && s.apiError != "" && s.apiError != "invalid_request":
		// The time went on retries, which says nothing about the task.
		return s.apiFault("")
	case fromOutside:
		return harness.Result{Summary: s.said}
	case !s.result.Exists() || !s.in.closed || !s.prompted:
		result := harness.Crashed("claude", exit, cmp.Or(complaint, s.result.Get("errors.0").Str), s.prompted)
		result.Summary = s.said
		return result
	}

	result := harness.Answered(s.result.Get("structured_output"), s.said)
	switch ending := s.result.Get("terminal_reason").Str; ending {
	case "api_error":
		return s.apiFault(s.result.Get("result").Str)
	case "budget_exhausted":
		result.Outcome, result.Reason = verdict.OverBudget, "the agent spent its budget"
	case "completed", "structured_output_retry_exhausted":
	default:
		result.Outcome, result.Reason = verdict.GaveUp, "the agent stopped early: "+cmp.Or(ending, "a hook blocked its prompt")
	}
	return result
}

func (s *stream) apiFault(detail string) harness.Result {
	result := harness.APIFailed(&api, modelproxy.Failure{Fault: faultOf(s.apiError), Message: cmp.Or(detail, s.apiError), RetryAt: s.retryAt})
	result.Summary = s.said
	return result
}

func faultOf(apiError string) verdict.Fault {
	switch apiError {
	case "authentication_failed", "oauth_org_not_allowed":
		return verdict.Auth
	case "invalid_request":
		return ""
	case "billing_error":
		return verdict.Billing
	case "rate_limit":
		return verdict.Quota
	case "model_not_found":
		return verdict.Model
	}
	return verdict.Outage
}
