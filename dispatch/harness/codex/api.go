package codex

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

var api = modelproxy.API{
	Keys:    []modelproxy.Key{modelproxy.Bearer("OPENAI_API_KEY")},
	Obtain:  "set OPENAI_API_KEY",
	BaseURL: "OPENAI_BASE_URL", Upstream: "https://api.openai.com/v1",
	Paths:    []string{"/responses", "/responses/compact"},
	FreePath: "/models",
	Usage:    usage, Failure: failure,
}

// response returns the response that an event carries, or the event itself.
func response(event gjson.Result) gjson.Result {
	if inner := event.Get("response"); inner.IsObject() {
		return inner
	}
	return event
}

func usage(event gjson.Result) (string, verdict.Tokens) {
	r := response(event)
	u := r.Get("usage")
	cached := u.Get("input_tokens_details.cached_tokens").Int()
	return r.Get("model").Str, verdict.Tokens{Input: u.Get("input_tokens").Int() - cached, CachedInput: cached, Output: u.Get("output_tokens").Int()}
}

func failure(status int, event gjson.Result) (f modelproxy.Failure, failed bool) {
	problem := response(event).Get("error")
	if !problem.IsObject() && event.Get("type").Str == "error" {
		problem = event
	}
	if status < http.StatusMultipleChoices && !problem.IsObject() {
		return f, false
	}
	f = modelproxy.Failure{Fault: modelproxy.FaultOf(status), Status: status, Message: cmp.Or(problem.Get("message").Str, http.StatusText(status))}
	for _, field := range []string{"type", "code"} {
		switch problem.Get(field).Str {
		case "insufficient_quota", "billing_hard_limit_reached", "billing_not_active", "usage_not_included":
			f.Fault = verdict.Billing
		case "rate_limit_exceeded", "usage_limit_reached":
			f.Fault = verdict.Quota
		case "model_not_found":
			f.Fault = verdict.Model
		case "context_length_exceeded", "invalid_prompt":
			f.Fault = ""
		}
	}
	if resets := problem.Get("resets_at").Int(); resets > 0 {
		f.RetryAt = time.Unix(resets, 0)
	}
	return f, true
}
