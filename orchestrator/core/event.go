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
	if empty := changes[name]; empty != nil {
		return empty()
	}
	return nil
}

func blank[T any, P interface {
	*T
	Change
}]() Change {
	return P(new(T))
}

var changes = func() map[string]func() Change {
	all := []func() Change{
		blank[SignalSeen], blank[SignalReceived], blank[SignalRetried], blank[SignalDelayed], blank[SignalRequeued],
		blank[RoundStarted], blank[RoundEnded], blank[CooldownStarted],
		blank[RunStarted], blank[RunStopping], blank[RunEnded],
		blank[ClaimTaken], blank[ClaimHeld], blank[WriteQueued], blank[WriteDone], blank[WriteAbandoned],
		blank[CIWatched], blank[CISettled], blank[PullChanged], blank[FollowUpRequested], blank[ReviewDeclined],
		blank[RepositoryBound], blank[DispatchPaused], blank[DispatchResumed], blank[DispatchCapped],
		blank[SignalOrdered], blank[NotificationQueued], blank[NotificationEnded], blank[CapacityChanged],
		blank[PollFailed], blank[PollRecovered], blank[ClockWentBack],
	}
	for _, kind := range [...]verdict.NoticeKind{
		verdict.Denied, verdict.Nudged, verdict.Steered, verdict.Noted, verdict.Repairing, verdict.Warned, verdict.Placed,
	} {
		all = append(all, func() Change { return &RunNoticed{Notice: verdict.Notice{Kind: kind}} })
	}
	byName := map[string]func() Change{}
	for _, empty := range all {
		byName[empty().Type()] = empty
	}
	return byName
}()
