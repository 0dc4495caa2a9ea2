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
