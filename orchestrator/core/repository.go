package core

import (
	"cmp"
	"fmt"
)

// Connected tells which repository GitHub says this is.
type Connected struct {
	everyone
	Repo Repository
	// Owner is a fresh name for this sentinel, used if it has none.
	Owner string
}

func (in Connected) decide(d *decision) error {
	g := d.state.Global
	if g.Repo.Name != "" && g.Repo.ID != in.Repo.ID {
		return fmt.Errorf("the state folder belongs to %s (id %d), not to %s (id %d); give each repository its own SENTINEL_STATE_DIR",
			g.Repo.Name, g.Repo.ID, in.Repo.Name, in.Repo.ID)
	}
	if g.Repo != in.Repo {
		d.global(&RepositoryBound{Repo: in.Repo, Owner: cmp.Or(g.Owner, in.Owner)})
	}
	return nil
}

// RepositoryBound ties the ledger to a repository, or records its new name.
type RepositoryBound struct {
	Repo  Repository `json:"repo"`
	Owner string     `json:"owner"`
}

// Type implements Change.
func (*RepositoryBound) Type() string { return "repository.bound" }

func (c *RepositoryBound) apply(s *State, _ *Signal, _ Event) {
	s.Global.Repo, s.Global.Owner = c.Repo, c.Owner
}

// PollEnded says how a poll went. Only a change is recorded.
type PollEnded struct {
	everyone
	// Failure is empty for a poll that worked.
	Failure string
}

func (in PollEnded) decide(d *decision) error {
	switch failing := d.state.Global.Outage.Reason != ""; {
	case in.Failure != "" && !failing:
		d.global(&PollFailed{Reason: in.Failure})
	case in.Failure == "" && failing:
		d.global(&PollRecovered{})
	}
	return nil
}

// PollFailed begins an outage.
type PollFailed struct {
	Reason string `json:"reason"`
}

// Type implements Change.
func (*PollFailed) Type() string { return "poll.failed" }

func (c *PollFailed) apply(s *State, _ *Signal, e Event) {
	s.Global.Outage = Trouble{Reason: c.Reason, Since: e.Time}
}

// PollRecovered ends an outage.
type PollRecovered struct{}

// Type implements Change.
func (*PollRecovered) Type() string { return "poll.recovered" }

func (*PollRecovered) apply(s *State, _ *Signal, _ Event) { s.Global.Outage = Trouble{} }
