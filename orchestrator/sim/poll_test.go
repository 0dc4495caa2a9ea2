package sim

import (
	"fmt"
	"slices"
	"strings"

	"sentinel/orchestrator/core"
	"sentinel/sources"
)

func (n *node) pollAll() {
	for _, repo := range n.repos {
		n.poll(repo)
	}
}

// poll may end after any of its parts, as one that fails does.
func (n *node) poll(repo int64) {
	if !n.fault() {
		n.learn(repo)
	}
	n.pollLabels(repo)
	for ; n.heard[repo] < len(n.talk) && !n.fault(); n.heard[repo]++ {
		if r := n.talk[n.heard[repo]]; r.repo == repo {
			n.obey(r)
		}
	}
	for _, look := range core.Looks(n.state, n.rules, n.now()) {
		if look.Repo == repo && !n.fault() {
			n.look(look)
		}
	}
}

func (n *node) pollLabels(repo int64) {
	var batch sources.Batch
	for _, l := range n.labels {
		if l.repo != repo || l.removed {
			continue
		}
		// A source may say what is known already.
		if sig := n.signal(l.signal); sig == nil || sig.Known(l.Key) < l.EventID && !n.dropped(l, sig) || n.fault() {
			t := l.Trigger
			if t.Issue != 0 && n.fault() {
				t.Refusal, t.Waiting = "", "the check failed"
			}
			batch.Triggers = append(batch.Triggers, t)
		}
	}
	for _, key := range core.Labelled(n.state, repo) {
		if l := n.labelOf(repo, key); l != nil && l.removed {
			batch.Gone = append(batch.Gone, sources.Gone{Key: key, Reason: "the label was removed"})
		}
	}
	n.turn(core.Polled{Repo: core.Repository{ID: repo}, Batch: batch})
}

// dropped reports whether a workflow's failure is one that gets no round.
func (n *node) dropped(l *label, sig *core.Signal) bool {
	return l.Yields && (sig.Revision == l.Revision || sig.Pull.Open())
}

func (n *node) obey(r remark) {
	n.hear(core.Polled{Repo: core.Repository{ID: r.repo}, Batch: sources.Batch{Triggers: r.batch.Triggers}})
	for _, c := range r.batch.Commands {
		var signals []*core.Signal
		for _, label := range []string{fix, replicate} {
			if sig := n.signal(core.SignalID(r.repo, sources.Key{Issue: c.Issue, Label: label})); sig != nil {
				signals = append(signals, sig)
			}
		}
		for _, order := range core.Orders(c, r.repo, signals) {
			n.hear(order)
		}
	}
}

func (n *node) look(look core.Look) {
	if look.Want != nil {
		n.turn(n.take(look.Signal, *look.Want))
		return
	}
	about, p := core.About{Signal: look.Signal}, n.pull(look.Pull)
	n.hear(core.PullSeen{About: about, Commit: look.Commit, Pull: p.Pull})
	switch {
	case p.Closed:
	case look.CI:
		if n.ci[look.Commit] == "" {
			n.ci[look.Commit] = oneOf(n.world, core.CIPassed, core.CIPassed, core.CIPassed, core.CIFailed, core.CIFailed, core.CIAbsent, core.CIPending)
		}
		n.hear(core.CISeen{About: about, Commit: look.Commit, Outcome: n.ci[look.Commit], Conflict: n.chance(10), Text: "log"})
	case look.Reviews && len(p.reviews) > 0 && slices.Max(p.reviews) > look.LastReview:
		unread := slices.DeleteFunc(slices.Clone(p.reviews), func(id int64) bool { return id <= look.LastReview })
		n.hear(core.Reviewed{About: about, After: look.LastReview, Review: slices.Max(unread), Text: strings.Trim(fmt.Sprint(unread), "[]")})
	}
}
