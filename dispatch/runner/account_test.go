package runner

import (
	"math"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

func TestEachProvidersTokensArePriced(t *testing.T) {
	for name, event := range map[config.Harness]string{
		config.Claude: `{"message":{"model":"big-2027","usage":{"input_tokens":40,"cache_creation_input_tokens":60,"cache_read_input_tokens":900,"output_tokens":30}}}`,
		config.Codex:  `{"response":{"model":"big-2027","usage":{"input_tokens":1000,"input_tokens_details":{"cached_tokens":900},"output_tokens":30,"output_tokens_details":{"reasoning_tokens":20}}}}`,
		config.Gemini: `{"modelVersion":"big-2027","usageMetadata":{"promptTokenCount":1000,"cachedContentTokenCount":900,"candidatesTokenCount":10,"thoughtsTokenCount":20}}`,
	} {
		r := quietRun(t)
		r.Model, r.Config.Sentinel.Prices = "Big", map[string]config.Price{"big": {Input: 10, CachedInput: 1, Output: 100}, "small": {Output: 1}}
		r.use(harnesses[name].API.Usage(gjson.Parse(event)))
		r.use("small", verdict.Tokens{Output: 100})
		usd, tokens := r.account.spent()
		if math.Abs(usd-0.005) > 1e-12 || usd != r.dir.Spent() || tokens != (verdict.Tokens{Input: 100, CachedInput: 900, Output: 130}) {
			t.Errorf("%s: $%v for %+v", name, usd, tokens)
		}
	}
}

func TestFailuresWithinAReplyAreClassed(t *testing.T) {
	for _, c := range []struct {
		harness config.Harness
		event   string
		fault   verdict.Fault
		failed  bool
	}{
		{config.Codex, `{"type":"response.completed","response":{"error":null}}`, "", false},
		{config.Codex, `{"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}`, "", true},
		{config.Codex, `{"type":"response.failed","response":{"error":{"code":"server_error"}}}`, verdict.Outage, true},
		{config.Codex, `{"type":"error","code":"rate_limit_exceeded"}`, verdict.Quota, true},
		{config.Gemini, `{"candidates":[{"content":{"parts":[{"text":"{\"error\":{\"code\":429}}"}]}}]}`, "", false},
		{config.Gemini, `{"error":{"code":429}}`, verdict.Quota, true},
	} {
		if f, failed := harnesses[c.harness].API.Failure(200, gjson.Parse(c.event)); failed != c.failed || f.Fault != c.fault {
			t.Errorf("%s: %v, %+v", c.event, failed, f)
		}
	}
}

func TestModelSecretsLeavesOutPlaceholders(t *testing.T) {
	got := ModelSecrets([]string{"OPENAI_API_KEY=ollama", "GOOGLE_API_KEY=decoy-google-key\n", "CLAUDE_CODE_OAUTH_TOKEN=decoy-claude-token", "PATH=/usr/local/bin"})
	if !slices.Equal(got, []string{"decoy-claude-token", "decoy-google-key"}) {
		t.Errorf("got %q", got)
	}
}
