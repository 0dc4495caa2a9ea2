package core

import (
	"cmp"
	"fmt"
)

// Connected tells which repository GitHub says an address is.
type Connected struct {
	everyone
	Address string
	Repo    Repository
	// Owner is a fresh name for this sentinel, used if it has none.
	Owner string
}

func (in Connected) decide(d *decision) error {
	g := d.state.Global
	old, bound := g.Repos[in.Address]
	if bound && in.Address == "" && old.ID != in.Repo.ID {
		return fmt.Errorf("the state folder belongs to %s (id %d), not to %s (id %d); give each checkout its own SENTINEL_STATE_DIR",
			old.Name, old.ID, in.Repo.Name, in.Repo.ID)
	}
	if !bound || old != in.Repo {
		d.global(&RepositoryBound{Address: in.Address, Repo: in.Repo, Owner: cmp.Or(g.Owner, in.Owner)})
	}
	return nil
}

// RepositoryBound ties an address to a repository, or records its new name.
type RepositoryBound struct {
	Address string     `json:"address,omitempty"`
	Repo    Repository `json:"repo"`
	Owner   string     `json:"owner"`
}

// Type implements Change.
func (*RepositoryBound) Type() string { return "repository.bound" }

func (c *RepositoryBound) apply(s *State, _ *Signal, _ Event) {
	put(&s.Global.Repos, c.Address, c.Repo)
	s.Global.Owner = c.Owner
}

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
