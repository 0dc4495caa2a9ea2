package core

// PollEnded says how a poll went. Only a change is recorded.
type PollEnded struct {
	everyone
	Address string
	// Failure is empty for a poll that worked.
	Failure string
}

func (in PollEnded) decide(d *decision) error {
	switch _, failing := d.state.Global.Outages[in.Address]; {
	case in.Failure != "" && !failing:
		d.global(&PollFailed{Address: in.Address, Reason: in.Failure})
	case in.Failure == "" && failing:
		d.global(&PollRecovered{Address: in.Address})
	}
	return nil
}

// PollFailed begins a repository's outage.
type PollFailed struct {
	Address string `json:"address,omitempty"`
	Reason  string `json:"reason"`
}

// Type implements Change.
func (*PollFailed) Type() string { return "poll.failed" }

func (c *PollFailed) apply(s *State, _ *Signal, e Event) {
	put(&s.Global.Outages, c.Address, trouble(c.Reason, e))
}

// PollRecovered ends a repository's outage.
type PollRecovered struct {
	Address string `json:"address,omitempty"`
}

// Type implements Change.
func (*PollRecovered) Type() string { return "poll.recovered" }

func (c *PollRecovered) apply(s *State, _ *Signal, _ Event) { delete(s.Global.Outages, c.Address) }
