package core

// Capacity tells whether there is anywhere to run agents.
type Capacity struct {
	everyone
	// Lacking is empty when there is.
	Lacking string
}

func (in Capacity) decide(d *decision) error {
	if in.Lacking != d.state.Global.Unavailable.Reason {
		d.global(&CapacityChanged{Lacking: in.Lacking})
	}
	return nil
}

// CapacityChanged begins a time with nowhere to run agents, or gives its new
// cause. With no reason it ends one.
type CapacityChanged struct {
	Lacking string `json:"lacking,omitempty"`
}

// Type implements Change.
func (*CapacityChanged) Type() string { return "capacity.changed" }

func (c *CapacityChanged) apply(s *State, _ *Signal, e Event) {
	if lack := &s.Global.Unavailable; lack.Reason != "" && c.Lacking != "" {
		lack.Reason = c.Lacking
		return
	}
	s.Global.Unavailable = trouble(c.Lacking, e)
}
