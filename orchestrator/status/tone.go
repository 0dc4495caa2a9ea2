package status

import (
	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

// Tone says how news should look. Most has none.
type Tone string

const (
	Good    Tone = "good"
	Bad     Tone = "bad"
	Caution Tone = "caution"
	Busy    Tone = "busy"
)

// ToneOf returns the tone of a state.
func ToneOf(state core.Phase) Tone {
	switch state {
	case core.Succeeded:
		return Good
	case core.Failed, core.Refused:
		return Bad
	case core.Cooldown:
		return Caution
	case core.Running, core.Watching:
		return Busy
	}
	return ""
}

func toneOf(change core.Change) Tone {
	switch c := change.(type) {
	case *core.RoundEnded:
		return ToneOf(c.Phase)
	case *core.RunStarted:
		return Busy
	case *core.RunEnded:
		return either(c.Verdict.Outcome == verdict.Succeeded, Good, Bad)
	case *core.CISettled:
		return either(c.Outcome == core.CIPassed, Good, Caution)
	case *core.PullChanged:
		return either(c.Merged, Good, "")
	case *core.RunNoticed:
		return either(c.Kind == verdict.Denied || c.Kind == verdict.Warned, Caution, "")
	case *core.SignalDelayed:
		return either(c.Reason != "", Caution, "")
	case *core.WriteAbandoned, *core.PollFailed:
		return Bad
	case *core.CooldownStarted, *core.SignalRequeued, *core.DispatchPaused, *core.ClaimHeld:
		return Caution
	}
	return ""
}

func either[T ~string](holds bool, then, otherwise T) T {
	if holds {
		return then
	}
	return otherwise
}
