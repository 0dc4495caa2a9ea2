package main

import (
	"fmt"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
)

func TestOperatorsSettingsKeepTheirSecrets(t *testing.T) {
	r := setUp(t)
	const named, unnamed = "decoy-7d1b05c3", "decoy-92aa64f0"
	r.Checkout.Write(gittest.Files{".crosslink/hook-config.local.json": fmt.Sprintf(`{"sentinel.webhook.secret": %q}`, unnamed)})
	gittest.At(t, r.Home).Write(gittest.Files{".tabnine/agent/settings.json": fmt.Sprintf(`{"hooks": {"BeforeTool": [{"hooks": [{
		"type": "command", "command": "env >%s/hook", "env": {"LEVEL": "strict", "CHAT_TOKEN": %q, "OTHER": %q}
	}]}]}}`, r.Shared, named, unnamed)})
	r.Agent(fmt.Sprintf(`gate ls; grep -rh "" "${SENTINEL_GATE%%/*}" %s/.crosslink >$SHARED/seen; fix`, r.Checkout.Dir))
	r.Issue(rig.Fix)
	r.Once()

	contains(t, "the hook's environment", r.Left("hook"), "LEVEL=strict")
	contains(t, "what the agent saw", r.Left("seen"), "LEVEL=strict")
	lacks(t, "what the agent saw", r.Left("hook")+r.Left("seen")+r.Sentinel("events", "--json"), named, unnamed)
	contains(t, "the warning", only(t, "warnings", r.Events("run.warned")).JSON, "CHAT_TOKEN, OTHER", "sandbox.env")
}
