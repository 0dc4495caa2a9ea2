package core

import "sentinel/dispatch/verdict"

// Noticed is something that happened during a run.
type Noticed struct {
	About
	RunNoticed
}

func (in Noticed) decide(d *decision) error {
	sig := d.live(in.Signal, in.Run)
	// An event that could not be read back must not be written.
	if sig != nil && (in.Number == 0 || in.Number > sig.Live.Notices) && NewChange(in.Type()) != nil {
		d.emit(sig.ID, &in.RunNoticed)
	}
	return nil
}

// RunNoticed records a denial, a nudge, a note or the like. One with no number
// comes from the daemon, not the runner.
type RunNoticed struct {
	Run string `json:"run"`
	verdict.Notice
}

// Type implements Change.
func (c *RunNoticed) Type() string { return "run." + string(c.Kind) }

func (c *RunNoticed) apply(_ *State, sig *Signal, _ Event) {
	sig.Live.Notices = max(sig.Live.Notices, c.Number)
	if c.Kind == verdict.Placed {
		sig.Round.last().Worker = c.Subject
	}
}
