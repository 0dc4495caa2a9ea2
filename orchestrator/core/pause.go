package core

import (
	"errors"
	"time"

	"sentinel/dispatch/verdict"
)

// reviewPause pauses dispatch on a fault that every run would meet, and resumes
// it when a run gets through. Runs from before the pause say nothing new.
func (d *decision) reviewPause(run *Run, v verdict.Verdict) {
	pause, tries := d.state.Global.Pause, 0
	if pause != nil {
		if pause.Fault == "" || run.Seq < pause.Seq {
			return
		}
		tries = pause.Count
	}
	switch {
	case v.Outcome == verdict.Infrastructure && v.Fault.Shared():
		until := v.RetryAt
		if !until.After(d.now) {
			until = d.after(min(firstPause<<min(tries, 10), longestPause))
		}
		d.global(&DispatchPaused{Reason: v.Reason, Fault: v.Fault, Until: until})
		if pause == nil {
			d.notify(Notification{Pause: v.Reason})
		}
	case pause != nil && v.Outcome != verdict.Infrastructure && v.Outcome != verdict.Cancelled:
		d.global(&DispatchResumed{})
	}
}

// Started tells that sentinel has started, perhaps with a new key or model.
type Started struct{ everyone }

func (Started) decide(d *decision) error {
	if pause := d.state.Global.Pause; pause != nil && pause.Fault != "" && pause.Fault != verdict.Quota {
		d.global(&DispatchResumed{})
	}
	return nil
}

// SetPaused is an operator's pause or resume.
type SetPaused struct {
	everyone
	Paused bool
}

func (in SetPaused) decide(d *decision) error {
	switch pause := d.state.Global.Pause; {
	case in.Paused && (pause == nil || pause.Fault != ""):
		d.global(&DispatchPaused{Reason: "paused by the operator; `sentinel resume` ends it"})
	case in.Paused:
		return errors.New("dispatch is already paused")
	case pause == nil:
		return errors.New("dispatch is not paused")
	default:
		d.global(&DispatchResumed{})
	}
	return nil
}

// DispatchPaused begins or prolongs a pause.
type DispatchPaused struct {
	Reason string        `json:"reason"`
	Fault  verdict.Fault `json:"fault,omitempty"`
	Until  time.Time     `json:"until,omitzero"`
}

// Type implements Change.
func (*DispatchPaused) Type() string { return "dispatch.paused" }

func (c *DispatchPaused) apply(s *State, _ *Signal, e Event) {
	pause := Pause{Trouble: Trouble{Reason: c.Reason, Since: e.Time}, Fault: c.Fault, Until: c.Until, Count: 1, Seq: e.Seq}
	if old := s.Global.Pause; old != nil {
		pause.Since, pause.Count = old.Since, old.Count+1
	}
	s.Global.Pause = &pause
}

// DispatchResumed ends a pause.
type DispatchResumed struct{}

// Type implements Change.
func (*DispatchResumed) Type() string { return "dispatch.resumed" }

func (*DispatchResumed) apply(s *State, _ *Signal, _ Event) { s.Global.Pause = nil }
