package gemini

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

var api = modelproxy.API{
	Keys: []modelproxy.Key{
		{Variable: "GEMINI_API_KEY", Header: "X-Goog-Api-Key"},
	},
	Unused:  []string{"GOOGLE_API_KEY"},
	Obtain:  "set GEMINI_API_KEY",
	BaseURL: "GOOGLE_GEMINI_BASE_URL", Upstream: "https://generativelanguage.googleapis.com",
	Paths:    []string{"/v1beta/models/*:streamGenerateContent", "/v1beta/models/*:generateContent", "/v1beta/models/*:countTokens"},
	FreePath: "/v1beta/models",
	Usage:    usage, Failure: failure,
}

func usage(event gjson.Result) (string, verdict.Tokens) {
	u := event.Get("usageMetadata")
	cached := u.Get("cachedContentTokenCount").Int()
	return event.Get("modelVersion").Str, verdict.Tokens{
		Input:       u.Get("promptTokenCount").Int() + u.Get("toolUsePromptTokenCount").Int() - cached,
		CachedInput: cached,
		Output:      u.Get("candidatesTokenCount").Int() + u.Get("thoughtsTokenCount").Int(),
	}
}

func failure(status int, event gjson.Result) (f modelproxy.Failure, failed bool) {
	problem := event.Get("error")
	if status < http.StatusMultipleChoices {
		if !problem.IsObject() {
			return f, false
		}
		status = int(problem.Get("code").Int())
	}
	f = modelproxy.Failure{Fault: modelproxy.FaultOf(status), Status: status, Message: cmp.Or(problem.Get("message").Str, http.StatusText(status))}
	// Google answers 400 to a wrong key, and to an account that needs billing.
	if problem.Get("status").Str == "FAILED_PRECONDITION" {
		f.Fault = verdict.Billing
	}
	for _, detail := range problem.Get("details").Array() {
		switch detail.Get("reason").Str {
		case "API_KEY_INVALID":
			f.Fault = verdict.Auth
		case "BILLING_DISABLED":
			f.Fault = verdict.Billing
		}
		if delay, err := time.ParseDuration(detail.Get("retryDelay").Str); err == nil {
			f.RetryAt = time.Now().Add(delay)
		}
	}
	return f, true
}
