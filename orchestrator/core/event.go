package core

import (
	"time"

	"sentinel/dispatch/verdict"
)

// Event is one fact in the ledger.
type Event struct {
	Seq  uint64
	Time time.Time
	// Signal is empty for an event about sentinel as a whole.
	Signal string
	Change Change
}

// Change is what an event records. Applying one follows no rule and reads no
// setting, so that old events keep their meaning when either changes.
type Change interface {
	// Type is the event's name in the ledger.
	Type() string
	// apply gets a nil signal for an event about sentinel as a whole.
	apply(s *State, sig *Signal, e Event)
}

// Apply folds one event into the state.
func Apply(s *State, e Event) {
	s.Seq, s.Global.Time = e.Seq, e.Time
	sig := s.Signals[e.Signal]
	if sig == nil && e.Signal != "" {
		sig = &Signal{ID: e.Signal, Born: e.Seq, Phase: Queued}
		s.Signals[e.Signal] = sig
	}
	if sig != nil {
		sig.Updated = e.Time
	}
	e.Change.apply(s, sig, e)
}

// NewChange returns an empty change of the named type to decode into, or nil.
func NewChange(name string) Change {
	for _, c := range [...]Change{
		new(SignalSeen), new(SignalReceived), new(SignalRetried), new(SignalDelayed), new(SignalRequeued),
		new(RoundStarted), new(RoundEnded), new(CooldownStarted),
		new(RunStarted), new(RunStopping), new(RunEnded),
		new(ClaimTaken), new(ClaimHeld), new(WriteQueued), new(WriteDone), new(WriteAbandoned),
		new(CIWatched), new(CISettled), new(PullChanged), new(FollowUpRequested), new(ReviewDeclined),
		new(RepositoryBound), new(DispatchPaused), new(DispatchResumed), new(DispatchCapped),
		new(SignalOrdered), new(NotificationQueued), new(NotificationEnded), new(CapacityChanged),
		new(PollFailed), new(PollRecovered), new(ClockWentBack),
	} {
		if c.Type() == name {
			return c
		}
	}
	for _, kind := range [...]verdict.NoticeKind{
		verdict.Denied, verdict.Nudged, verdict.Steered, verdict.Noted, verdict.Repairing, verdict.Warned, verdict.Placed,
	} {
		if c := (&RunNoticed{Notice: verdict.Notice{Kind: kind}}); c.Type() == name {
			return c
		}
	}
	return nil
}
