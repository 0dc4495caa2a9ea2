package sim

import (
	"sentinel/dispatch/claim"
	"sentinel/orchestrator/core"
)

// ref is a claim on the remote.
type ref struct {
	claim.Record
	// stolen is set once the claim has been taken from a holder, and wrested if
	// that holder had no way of knowing.
	stolen, wrested bool
}

func (h *hub) claim(signal string) *ref {
	if h.claims[signal] == nil {
		h.claims[signal] = &ref{}
	}
	return h.claims[signal]
}

func (r *ref) swap(next *claim.Record) {
	if next != nil {
		r.Record = *next
	}
}

func (n *node) take(signal string, want core.Want) core.Claimed {
	c := n.claim(signal)
	result, next := c.Take(n.name, want.Want, n.now())
	if next != nil && c.Holder() != "" && c.Holder() != n.name {
		for _, holder := range n.nodes {
			if sig := holder.signal(signal); holder != n && sig != nil && sig.Claim.Mine && sig.Claim.Expires.After(n.now()) && !want.Force && !n.jumps && !c.stolen {
				violated("%s's claim on %s is stale before it thinks so", holder.name, signal)
			}
		}
		n.note("%s steals %s", n.name, signal)
		c.stolen, c.wrested = true, c.wrested || want.Force || n.jumps || n.agentOn(signal) != nil
	}
	c.swap(next)
	return want.Answer(signal, result)
}
