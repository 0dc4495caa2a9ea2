package sim

import (
	"slices"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

// agent is a run in tmux, which goes on whatever becomes of its sentinel.
type agent struct {
	signal string
	core.RunEnded
	ends time.Time
}

func (n *node) agent(run string) *agent {
	if i := slices.IndexFunc(n.agents, func(a *agent) bool { return a.Run == run }); i >= 0 {
		return n.agents[i]
	}
	return nil
}

// agentOn returns an agent of any sentinel that is at work on a signal.
func (w *world) agentOn(signal string) *agent {
	for _, n := range w.nodes {
		for _, a := range n.agents {
			if a.signal == signal && w.real.Before(a.ends) {
				return a
			}
		}
	}
	return nil
}

func (n *node) attend(w *worker, effect core.Attend) bool {
	about := core.About{Signal: effect.Signal}
	switch a := n.agent(effect.Run.ID); {
	case a == nil && slices.ContainsFunc(n.workers, func(w *worker) bool { return w.key == core.Stop{Run: effect.Run.ID}.Key() }):
		w.answers = []core.Input{core.Ran{About: about, RunEnded: core.RunEnded{Run: effect.Run.ID, Verdict: verdict.Verdict{Outcome: verdict.Cancelled}}}}
	case a == nil:
		n.launch(n.signal(effect.Signal), effect.Run)
	case n.real.Before(a.ends):
		return false
	default:
		if w.answers = []core.Input{core.Ran{About: about, RunEnded: a.RunEnded}}; n.chance(10) {
			denial := core.RunNoticed{Run: a.Run, Notice: verdict.Notice{Number: 1, Kind: verdict.Denied}}
			w.answers = slices.Insert(w.answers, 0, core.Input(core.Noticed{About: about, RunNoticed: denial}))
		}
	}
	return true
}

func (n *node) launch(sig *core.Signal, run core.Run) {
	n.note("%s launches %s", n.name, run.ID)
	n.auditLaunch(sig)
	a := &agent{signal: sig.ID, RunEnded: core.RunEnded{Run: run.ID}, ends: n.real.Add(n.upTo(oneOf(n.world, time.Second, time.Minute, run.Timeout)))}
	n.agents = append(n.agents, a)
	v, open := &a.Verdict, n.openPull(sig.ID)
	v.CostUSD = run.BudgetUSD * oneOf(n.world, 0, .1, .1, .5, 1)
	switch {
	case n.fault():
		v.Outcome, v.Fault = verdict.Infrastructure, oneOf(n.world, verdict.Outage, verdict.Launch, verdict.Auth, verdict.Quota)
		v.Reason = string(v.Fault)
	case open == nil && sig.Round.FollowUp != "":
		v.Outcome, v.Fault = verdict.Infrastructure, verdict.Launch
	case n.chance(35):
		v.Outcome = oneOf(n.world, verdict.GaveUp, verdict.ChecksFailed, verdict.TimedOut)
	default:
		v.Outcome, v.Parent, v.Evidence.Grade = verdict.Succeeded, "main", verdict.Proven
		a.Head = core.Head{Branch: n.newName("branch-"), Commit: n.newName("commit-"), SkipsCI: !sig.Task() && !sig.WatchesCI(run.Level)}
		if open != nil {
			a.Head.Branch, a.Head.Continues, v.Parent = open.branch, true, n.tip(open.branch)
		}
	}
}

// stop takes a moment to end an agent, as signals do.
func (n *node) stop(effect core.Stop) bool {
	a, soon := n.agent(effect.Run), n.real.Add(5*time.Second)
	if a == nil || !a.ends.After(soon) {
		return false
	}
	a.ends, a.Head, a.Verdict = soon, core.Head{}, verdict.Verdict{Outcome: verdict.Cancelled, CostUSD: a.Verdict.CostUSD}
	return true
}

// loseAgents is a reboot.
func (n *node) loseAgents() {
	for _, a := range n.agents {
		if n.real.Before(a.ends) {
			a.ends, a.Head, a.Verdict = n.real, core.Head{}, verdict.Verdict{Outcome: verdict.Infrastructure, Fault: verdict.Lost}
		}
	}
}
