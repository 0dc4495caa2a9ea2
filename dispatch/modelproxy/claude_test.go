package modelproxy

import (
	"slices"
	"strings"
	"testing"

	"sentinel/dispatch/modeltest"
	"sentinel/dispatch/sandbox"
	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

func TestClaudeCodeWorksInTheSandboxWithoutTheSecret(t *testing.T) {
	for variable, want := range map[string]string{apiKey: secret, authToken: "Bearer " + secret, subscription: "Bearer " + secret} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			model := modeltest.New(modeltest.Bash(`env; cat /proc/*/environ /proc/*/cmdline | tr '\0' '\n' | grep -a -e decoy -e sentinel- | sort -u; echo looked-$((1+1))`), modeltest.Say("all done"))
			defer model.Close()
			daemon := []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir(), variable + "=" + secret, baseURL + "=" + model.URL}
			p := startWith(t, daemon...)
			claude, read, err := sandbox.Program(testenv.Pinned(t, "claude"))
			must(t, err)
			box, err := sandbox.New(sandbox.Options{Env: sandbox.Environ(config.Sandbox{}, daemon), Dir: t.TempDir(), Read: read})
			must(t, err)
			defer box.Close()

			cmd := box.Command(t.Context(), sandbox.Agent, t.TempDir(), claude, "-p", "--permission-mode", "dontAsk", "--allowedTools", "Bash", "--", "look around")
			cmd.Env = slices.Concat(cmd.Env, p.Env(), []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0"})
			out, err := cmd.CombinedOutput()
			calls := model.Requests()
			if err != nil || !strings.Contains(string(out), "all done") || len(calls) != 2 {
				t.Fatalf("%v after %d calls:\n%s", err, len(calls), out)
			}
			last := calls[1]
			if got := last.Header.Get("X-Api-Key") + last.Header.Get("Authorization"); got != want {
				t.Errorf("the model API got %q; want %q", got, want)
			}
			if oauth := strings.Contains(last.Header.Get("Anthropic-Beta"), "oauth"); oauth != (variable == subscription) {
				t.Errorf("Anthropic-Beta is %q", last.Header.Get("Anthropic-Beta"))
			}
			if !last.Mentions("looked-2") || !last.Mentions(p.token) || last.Mentions(secret) {
				t.Errorf("the agent should find its token and not the secret:\n%s", last.Body[max(0, len(last.Body)-3000):])
			}
		})
	}
}
