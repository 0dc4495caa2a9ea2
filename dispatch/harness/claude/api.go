package claude

import (
	"net/http"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

// api has its keys in the order in which Claude Code itself would take them.
var api = modelproxy.API{
	Keys: []modelproxy.Key{
		modelproxy.Bearer("ANTHROPIC_AUTH_TOKEN"),
		{Variable: "ANTHROPIC_API_KEY", Header: "X-Api-Key"},
		modelproxy.Bearer("CLAUDE_CODE_OAUTH_TOKEN"),
	},
	Obtain:  "set ANTHROPIC_API_KEY, or for a subscription run `claude setup-token` and set CLAUDE_CODE_OAUTH_TOKEN",
	BaseURL: "ANTHROPIC_BASE_URL", Upstream: "https://api.anthropic.com",
	Paths:      []string{"/v1/messages", "/v1/messages/count_tokens"},
	FreePath:   "/v1/models",
	FreeHeader: http.Header{"Anthropic-Version": {"2023-06-01"}, "Anthropic-Beta": {"oauth-2025-04-20"}},
	Usage:      usage,
}

func usage(event gjson.Result) (string, verdict.Tokens) {
	if message := event.Get("message"); message.IsObject() {
		event = message
	}
	u := event.Get("usage")
	return event.Get("model").Str, verdict.Tokens{
		Input:       u.Get("input_tokens").Int() + u.Get("cache_creation_input_tokens").Int(),
		CachedInput: u.Get("cache_read_input_tokens").Int(),
		Output:      u.Get("output_tokens").Int(),
	}
}

// reported adds up Claude Code's own counts, which are by model.
func reported(models gjson.Result) (sum verdict.Tokens) {
	for _, u := range models.ForEach {
		sum = sum.Plus(verdict.Tokens{
			Input:       u.Get("inputTokens").Int() + u.Get("cacheCreationInputTokens").Int(),
			CachedInput: u.Get("cacheReadInputTokens").Int(),
			Output:      u.Get("outputTokens").Int(),
		})
	}
	return sum
}
