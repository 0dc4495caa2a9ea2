package core

// Delayed reports that a signal's next step failed and is being retried, or
// with no reason, that it got through.
type Delayed struct {
	About
	Reason string
}

// Only the first failure is recorded, so that an outage of any length costs
// one event.
func (in Delayed) decide(d *decision) error {
	if sig := d.state.Signals[in.Signal]; sig != nil && !sig.Settled() && (sig.Delay.Reason == "") != (in.Reason == "") {
		d.emit(sig.ID, &SignalDelayed{Reason: in.Reason})
	}
	return nil
}

// SignalDelayed begins a delay or, with no reason, ends one.
type SignalDelayed struct {
	Reason string `json:"reason,omitempty"`
}

// Type implements Change.
func (*SignalDelayed) Type() string { return "signal.delayed" }

func (c *SignalDelayed) apply(_ *State, sig *Signal, e Event) { sig.Delay = trouble(c.Reason, e) }
