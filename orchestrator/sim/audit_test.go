package sim

import (
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// books is an account of one sentinel's events that is kept apart from the
// core's own state, and by a clock that never goes back.
type books struct {
	tabs   map[string]*tab
	starts []time.Time
	costs  []cost
	// paused is the operator's pause, and lacking a time with nowhere to run.
	paused, lacking bool
}

type cost struct {
	at  time.Time
	usd float64
}

// tab is the account of one signal.
type tab struct {
	sources.Key
	repo    int64
	request request
	asked   time.Time
	// reviews are those that the current follow-up answers.
	reviews  []string
	received []int64
	active   bool
	live     *core.Run

	// These are the current round's.
	round, failures, ciRuns, reviewRuns int
	followUp                            bool
	attemptUSD                          float64
	failedAt, cooledAt                  time.Time

	// owed, excused and posted count comments.
	owed, excused, posted int
}

// request is what sentinels know a piece of work by.
type request struct {
	signal string
	event  int64
	again  time.Time
	review int
}

// answers reports whether a request that was made at some time is the other, or
// a later one. Sentinels may have heard one comment before and after a label.
func (r request) answers(other request, asked time.Time) bool {
	switch {
	case r.signal != other.signal:
		return false
	case r.again.Equal(other.again) && (r.event == other.event || !r.again.IsZero()):
		return r.review >= other.review
	}
	return r.again.After(other.again) && (r.event >= other.event || !other.again.IsZero()) || r.event > other.event && asked.After(other.again)
}

// handling says who worked a request, and whether its round has ended.
type handling struct {
	by    *node
	asked time.Time
	round int
	ended bool
}

func (w *world) handling(t *tab) *handling {
	if w.requests[t.request] == nil {
		w.requests[t.request] = &handling{asked: t.asked}
	}
	return w.requests[t.request]
}

func (b *books) tab(signal string) *tab {
	if b.tabs[signal] == nil {
		b.tabs[signal] = &tab{}
	}
	return b.tabs[signal]
}

func (n *node) steady() time.Time { return n.real.Add(n.gained) }

func (n *node) audit(e core.Event) {
	if e.Seq != uint64(len(n.log)) {
		violated("event %d has the number %d", len(n.log), e.Seq)
	}
	t := n.tab(e.Signal)
	n.progress++
	switch c := e.Change.(type) {
	case *core.ClaimTaken, *core.ClaimHeld:
		n.progress--
	case *core.DispatchPaused:
		n.paused = c.Fault == ""
	case *core.DispatchResumed:
		n.paused = false
	case *core.CapacityChanged:
		n.lacking = c.Lacking != ""
	case *core.SignalReceived:
		if t.Key, t.repo = c.Trigger.Key, c.RepoID; c.Manual == nil && slices.Contains(t.received, c.Trigger.EventID) {
			violated("%s takes in event %d a second time", e.Signal, c.Trigger.EventID)
		}
		t.received = append(t.received, c.Trigger.EventID)
	case *core.RoundStarted:
		t.active, t.round, t.failures, t.ciRuns, t.reviewRuns, t.followUp = true, c.Number, 0, 0, 0, false
		t.attemptUSD, t.reviews, t.request, t.asked = 0, nil, n.requestOf(e.Signal), n.signal(e.Signal).Round.At
	case *core.FollowUpRequested:
		n.auditFollowUp(t, e.Signal, c)
	case *core.RunStarted:
		n.auditStart(t, e.Signal, c.Run)
	case *core.RunEnded:
		t.live, t.attemptUSD = nil, t.attemptUSD+c.Verdict.CostUSD
		n.costs = append(n.costs, cost{n.steady(), c.Verdict.CostUSD})
		if o := c.Verdict.Outcome; o != verdict.Succeeded && o != verdict.Infrastructure && o != verdict.Cancelled {
			t.failedAt = n.steady()
		}
	case *core.CooldownStarted:
		if !t.failedAt.Equal(n.steady()) && t.attemptUSD < n.rules.Budget.AttemptUSD-cent {
			violated("%s loses an attempt without a task failure", e.Signal)
		}
		t.failures, t.attemptUSD, t.cooledAt = t.failures+1, 0, n.steady()
	case *core.RoundEnded:
		n.auditEnding(t, e.Signal, c)
	case *core.ReviewDeclined:
		if !n.signal(e.Signal).Round.Elsewhere {
			t.owed++
		}
	case *core.WriteAbandoned:
		if c.Kind == core.Comment {
			t.excused++
		}
	}
}

func (n *node) requestOf(signal string) request {
	round := n.signal(signal).Round
	return request{signal, round.EventID, round.Again.UTC(), round.ReviewFollowUps}
}

func (n *node) auditFollowUp(t *tab, signal string, asked *core.FollowUpRequested) {
	if t.active, t.followUp = true, true; asked.Kind == core.AfterCI {
		t.ciRuns++
	} else {
		t.reviewRuns, t.reviews, t.request = t.reviewRuns+1, strings.Fields(asked.Text), n.requestOf(signal)
	}
	if t.ciRuns > 3 || t.reviewRuns > 3 {
		violated("%s gets a fourth follow-up", signal)
	}
}

func (n *node) auditEnding(t *tab, signal string, ended *core.RoundEnded) {
	t.active = false
	if ended.Elsewhere {
		t.reviewRuns = ended.Theirs.Review
		for r, h := range n.requests {
			if h.ended && r.answers(t.request, h.asked) {
				return
			}
		}
		if !n.claim(signal).stolen {
			violated("%s is lost: %s, but nobody has ended %v", signal, ended.Reason, t.request)
		}
		return
	}
	n.handling(t).ended = true
	sig := n.signal(signal)
	told := ended.Phase == core.Failed || ended.Phase == core.Succeeded && !strings.Contains(ended.Reason, "merged")
	if told && (t.Issue != 0 || sig.Pull.Number != 0) {
		// With no issue, a pull request that is new or closed gets no comment.
		if t.owed++; t.Issue == 0 && t.reviewRuns == 0 {
			t.excused++
		}
	}
	if told && ended.Phase == core.Succeeded && !sig.Task() {
		pulled := sig.Pull.Number != 0 && n.pull(sig.Pull.Number).branch == sig.Head.Branch
		if !slices.Contains(n.branches[sig.Head.Branch], sig.Head.Commit) || pulled != (t.Label != replicate) {
			violated("%s succeeds, but GitHub does not have what it should: %+v, %+v", signal, sig.Head, sig.Pull)
		}
	}
}
