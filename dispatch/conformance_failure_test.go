package dispatch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch"
	"sentinel/dispatch/modeltest"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

// refused stands for a request that the model would not take, which is the task's failure.
const refused verdict.Fault = ""

func TestFailuresOfTheModelAPIAreToldApart(t *testing.T) {
	limit := modeltest.Fail(429, "rate_limit_error", "limit reached")
	limit.Header = http.Header{
		"Retry-After":                                      {"3600"},
		"Anthropic-Ratelimit-Unified-Status":               {"rejected"},
		"Anthropic-Ratelimit-Unified-Reset":                {fmt.Sprint(time.Now().Add(time.Hour).Unix())},
		"Anthropic-Ratelimit-Unified-Representative-Claim": {"five_hour"},
	}
	failures := map[cli]map[verdict.Fault]modeltest.Step{
		claude: {
			verdict.Auth:    modeltest.Fail(401, "authentication_error", "invalid x-api-key"),
			verdict.Billing: modeltest.Fail(400, "invalid_request_error", "Your credit balance is too low"),
			verdict.Model:   modeltest.Fail(404, "not_found_error", "model: claude-sonnet-4-6"),
			verdict.Outage:  modeltest.Fail(529, "overloaded_error", "Overloaded"),
			refused:         modeltest.Fail(400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum"),
			verdict.Quota:   limit,
		},
		codex: {
			verdict.Auth:    modeltest.Fail(401, "invalid_api_key", "no"),
			verdict.Billing: modeltest.Fail(429, "insufficient_quota", "no"),
			verdict.Model:   modeltest.Fail(404, "model_not_found", "no"),
			verdict.Outage:  modeltest.Fail(500, "server_error", "no"),
			refused:         modeltest.Fail(400, "context_length_exceeded", "no"),
			verdict.Quota:   limit,
		},
		gemini: {
			verdict.Auth:    modeltest.Fail(400, "API_KEY_INVALID", "no"),
			verdict.Billing: modeltest.Fail(403, "BILLING_DISABLED", "no"),
			verdict.Model:   modeltest.Fail(404, "NOT_FOUND", "no"),
			verdict.Outage:  modeltest.Fail(503, "UNAVAILABLE", "no"),
			refused:         modeltest.Fail(400, "INVALID_ARGUMENT", "no"),
			verdict.Quota:   limit,
		},
	}
	conform(t, func(t *testing.T, c cli) {
		t.Parallel()
		for fault, step := range failures[c] {
			t.Run(fmt.Sprint(fault, step.Status), func(t *testing.T) {
				f, model := c.setUp(t, step)
				outcome := verdict.Infrastructure
				switch fault {
				case refused:
					outcome = verdict.GaveUp
				case verdict.Outage:
					f.options.Speed, f.job.Timeout = 11, 11*patient
				case verdict.Quota:
					f.options.Environ = append(f.options.Environ, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN="+modeltest.Key)
				}
				v := f.run()
				f.expect(v, outcome, fault)
				if len(model.Requests()) > 4 || v.RetryAt.After(time.Now()) != (fault == verdict.Quota) {
					t.Errorf("%d requests, verdict %+v", len(model.Requests()), v)
				}
			})
		}
	})
}

func TestCodexSitsOutAShortRateLimit(t *testing.T) {
	busy := modeltest.Fail(429, "rate_limit_exceeded", "slow down")
	busy.Stay = false
	f, model := codex.setUp(t, modeltest.Bash(fix), busy, modeltest.Finish("Done."))
	f.options.Speed, f.job.Timeout = 5, 5*patient
	f.expect(f.run(), verdict.Succeeded, "")
	f.expectTold(f.requests(model, 3)[2], f.job.Prompt)
}

func TestClaudeTakesEitherKindOfToken(t *testing.T) {
	for _, variable := range []string{"ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		t.Run(variable, func(t *testing.T) {
			f, model := claude.setUp(t, modeltest.Finish("Nothing to do."))
			f.options.Environ = append(f.options.Environ, "ANTHROPIC_API_KEY=", variable+"="+modeltest.Key)
			f.expect(f.run(), verdict.NoChange, "")
			header := model.Requests()[0].Header
			if header.Get("Authorization") != "Bearer "+modeltest.Key || strings.Contains(header.Get("Anthropic-Beta"), "oauth") != strings.Contains(variable, "OAUTH") {
				t.Errorf("the model API got %v", header)
			}
		})
	}
}

func TestPreflightChecksEveryRung(t *testing.T) {
	cfg := config.Default()
	cfg.Sandbox.Command, cfg.Sentinel.Escalation.Enabled = config.NoSandbox, true
	cfg.Sentinel.Escalation.Ladder = []config.Rung{{Harness: config.Codex}, {Harness: config.Gemini}, {Harness: config.Codex}}
	missing := fmt.Sprint(dispatch.Preflight(t.Context(), cfg, nil))
	for _, c := range clis {
		if strings.Count(missing, "set "+c.key) != 1 {
			t.Errorf("%s is not asked for once in:\n%s", c.key, missing)
		}
	}
}
