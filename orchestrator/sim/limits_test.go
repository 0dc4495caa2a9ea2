package sim

import (
	"time"

	"sentinel/dispatch/claim"
	"sentinel/orchestrator/core"
)

const (
	cent = 0.01
	day  = 24 * time.Hour
)

func (n *node) auditStart(t *tab, signal string, run core.Run) {
	if !t.active || n.paused || n.lacking {
		violated("%s starts while it has ended or dispatch is stopped", run.ID)
	}
	n.auditPool(t, run)
	n.auditAttempt(t, run)
	n.auditBudget(t, run)
	t.live, n.starts = &run, append(n.starts, n.steady())

	h := n.handling(t)
	if h.by != nil && (h.by != n || h.round != t.round) && !n.claim(signal).stolen {
		violated("%s works %v, as %s did", n.name, t.request, h.by.name)
	}
	h.by, h.round = n, t.round
	for _, review := range t.reviews {
		if first := n.answered[review]; first != nil && first != h && !n.claim(signal).stolen {
			violated("%s answers review %s, as %s did", run.ID, review, first.by.name)
		}
		n.answered[review] = h
	}
}

func (n *node) auditPool(t *tab, run core.Run) {
	live, inRepo := 1, 1
	for _, other := range n.tabs {
		sameIssue := other.repo == t.repo && other.Issue == t.Issue && t.Issue != 0
		if other.live != nil && (sameIssue || other == t) {
			violated("%s starts beside %s", run.ID, other.live.ID)
		}
		if sameIssue && other.active && other.Label == replicate && t.Label != replicate {
			violated("%s goes before its issue's replicate", run.ID)
		}
		if other.live != nil {
			if live++; other.repo == t.repo {
				inRepo++
			}
		}
	}
	if limit := n.rules.Repos[t.repo].Slots; live > n.rules.Slots || limit > 0 && inRepo > limit {
		violated("%s is run %d of the pool, and %d of its repository", run.ID, live, inRepo)
	}
}

func (n *node) auditAttempt(t *tab, run core.Run) {
	e := n.rules.Escalation
	model, timeout := "small", n.rules.Agent.Timeout
	if t.failures > 0 {
		model, timeout = "large", timeout*3/2
	}
	switch {
	case run.Attempt != t.failures+1 || run.Attempt > e.MaxAttempts || run.Attempt > 1 && !e.Enabled:
		violated("%s is attempt %d, after %d failures and with %+v", run.ID, run.Attempt, t.failures, e)
	case run.Model != model || run.Timeout != timeout:
		violated("%s, attempt %d, gets %s for %v", run.ID, run.Attempt, run.Model, run.Timeout)
	case t.failures > 0 && n.steady().Sub(t.cooledAt) < e.Cooldown && !t.followUp:
		violated("%s starts %v into a cooldown of %v", run.ID, n.steady().Sub(t.cooledAt), e.Cooldown)
	}
}

func (n *node) auditBudget(t *tab, run core.Run) {
	budget, runs, usd := n.rules.Budget, 1, run.BudgetUSD
	for _, at := range n.starts {
		if n.steady().Sub(at) < day {
			runs++
		}
	}
	for _, c := range n.costs {
		if n.steady().Sub(c.at) < day {
			usd += c.usd
		}
	}
	for _, other := range n.tabs {
		if other.live != nil {
			usd += other.live.BudgetUSD
		}
	}
	if runs > budget.DailyAttempts || usd > budget.DailyUSD+cent || t.attemptUSD+run.BudgetUSD > budget.AttemptUSD+cent {
		violated("%s makes %d runs and $%.2f a day, and $%.2f for its attempt: %+v", run.ID, runs, usd, t.attemptUSD+run.BudgetUSD, budget)
	}
}

// auditLaunch lets a sentinel work without the claim only if it was wrested from it.
func (n *node) auditLaunch(sig *core.Signal) {
	c := n.claim(sig.ID)
	if sig.Task() || c.wrested {
		return
	}
	if other := n.agentOn(sig.ID); other != nil {
		violated("%s launches %s beside %s", n.name, sig.Live.ID, other.Run)
	}
	if c.Holder() != n.name {
		violated("%s launches %s without its claim", n.name, sig.Live.ID)
	}
}

func (n *node) auditPush(sig *core.Signal, w core.Write) {
	if !n.tab(sig.ID).active || !w.Claimed {
		violated("%s pushes %s for a round that has ended, or without checking its claim", n.name, w.Head.Commit)
	}
}

// auditFinish sees to it that the next sentinel can follow an open pull request.
func (n *node) auditFinish(sig *core.Signal, e claim.Ending) {
	if p := n.openPull(sig.ID); p != nil && e.Pull != p.Number && e.Outcome == string(core.Succeeded) && !n.claim(sig.ID).stolen {
		violated("%s ends %s with no word of pull request %d", n.name, sig.ID, p.Number)
	}
}
