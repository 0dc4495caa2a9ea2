package status

import (
	"cmp"
	"strings"
	"time"

	"sentinel/orchestrator/core"
)

// advice says what an operator can do about a signal, if anything.
func advice(sig *core.Signal, g core.Global, now time.Time) string {
	return strings.ReplaceAll(counsel(sig, g, now), "$ID", sig.ID)
}

func counsel(sig *core.Signal, g core.Global, now time.Time) string {
	switch {
	case sig.Delay.Reason != "":
		return "sentinel keeps trying; `sentinel doctor` checks the token and the tools"
	case sig.Live != nil:
		return "`sentinel logs -f $ID` follows the agent, `sentinel say $ID \"…\"` steers it, and `sentinel cancel $ID` ends it"
	case sig.Claim.Holder != "":
		return "another sentinel has it; `sentinel retry --steal $ID` takes it over"
	case sig.Phase == core.Cooldown && now.Before(sig.Round.NotBefore):
		return "`sentinel logs $ID` has the failed attempt, and `sentinel retry $ID` starts afresh without waiting"
	case waits(sig):
		return release(g)
	case sig.Active() || sig.Next != nil:
		return ""
	case sig.Round.Number == 0 || sig.Round.Refusal != "":
		return "once the issue is as it should be, have someone with write access apply the label afresh"
	case sig.Phase == core.Failed && sig.Runs > 0:
		return "`sentinel logs $ID` has the transcript, and `sentinel retry $ID` tries again" +
			either(sig.Issue != 0, "; to take in edits to the issue, apply the label afresh instead", "")
	case sig.Phase != core.Succeeded:
		return "`sentinel retry $ID` starts a new round"
	case sig.Pull.Open():
		return "review " + cmp.Or(sig.Pull.URL, "its pull request") + "; a review that asks for changes sends the agent back to it"
	case sig.Task():
		return "`git switch " + sig.Head.Branch + "` has the work"
	}
	return ""
}

// release says how to end what holds all work.
func release(g core.Global) string {
	switch {
	case g.Pause != nil && g.Pause.Fault != "":
		return "mend the cause (`sentinel doctor` checks the agent's login), then `sentinel resume`"
	case g.Pause != nil:
		return "`sentinel resume` lets it start"
	case g.Cap.Reason != "":
		return "wait, or raise the cap with `sentinel config set`"
	}
	return ""
}
