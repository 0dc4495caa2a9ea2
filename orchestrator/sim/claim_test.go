package sim

import (
	"time"

	"sentinel/orchestrator/core"
)

// claim is the record on the remote, under the rules of dispatch/claim.
type claim struct {
	owner          string
	round          int64
	expires, again time.Time
	finished       *finish
	// stolen is set once the claim has been taken from a holder, and wrested if
	// that holder had no way of knowing.
	stolen, wrested bool
}

type finish struct {
	round   int64
	again   time.Time
	owner   string
	outcome core.Phase
}

func (h *hub) claim(signal string) *claim {
	if h.claims[signal] == nil {
		h.claims[signal] = &claim{}
	}
	return h.claims[signal]
}

func (c *claim) held() bool { return !c.expires.IsZero() }

func (n *node) take(signal string, want core.Want) core.Claimed {
	c, answer := n.claim(signal), core.Claimed{About: core.About{Signal: signal}, Round: want.Round}
	if soonest := n.now().Add(n.rules.ClaimPeriod()); want.Expires.Before(soonest) {
		want.Expires = soonest
	}
	mine := c.held() && c.owner == n.name
	if f := c.finished; !mine && f != nil && (f.round > want.EventID || f.round == want.EventID && !want.Again.After(f.again)) {
		answer.Claim.Holder, answer.Finished = f.owner, f.outcome
		return answer
	}
	if c.held() && !mine {
		if !want.Steal && (!n.stealsStale || !n.now().After(c.expires)) {
			answer.Claim = core.Claim{Holder: c.owner, Expires: c.expires}
			return answer
		}
		for _, holder := range n.nodes {
			if sig := holder.signal(signal); holder != n && sig != nil && sig.Claim.Mine && sig.Claim.Expires.After(n.now()) && !want.Steal && !n.jumps && !c.stolen {
				violated("%s's claim on %s is stale before it thinks so", holder.name, signal)
			}
		}
		n.note("%s steals %s", n.name, signal)
		c.stolen, c.wrested = true, c.wrested || want.Steal || n.jumps || n.agentOn(signal) != nil
	}
	if want.Again.After(c.again) || want.EventID > c.round {
		c.again = want.Again
	}
	c.owner, c.round, c.expires = n.name, want.EventID, want.Expires
	answer.Claim = core.Claim{Mine: true, Expires: want.Expires}
	return answer
}

func (c *claim) finish(me string, round int64, outcome core.Phase) {
	known := c.finished != nil && c.finished.round >= round
	if c.held() && c.owner != me || !c.held() && known {
		return
	}
	if c.finished == nil || c.finished.round <= round {
		c.finished = &finish{round: round, again: c.again, owner: me, outcome: outcome}
	}
	if !c.held() || c.round <= round {
		c.owner, c.round, c.expires = me, round, time.Time{}
	}
}
