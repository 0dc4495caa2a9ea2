package stats

import (
	"cmp"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

// Trail is what counting must remember of a signal between its events.
type Trail struct {
	Repo  int64  `json:"repo"`
	Label string `json:"label,omitempty"`
	// Asked is when the next round was asked for, and Began when this one was.
	Asked time.Time `json:"asked,omitzero"`
	Began time.Time `json:"began,omitzero"`

	Model   string `json:"model,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Proven  bool   `json:"proven,omitempty"`
	Counted bool   `json:"counted,omitempty"`

	// Pull is the last pull request, and Author the model that it counts for.
	Pull    int    `json:"pull,omitempty"`
	Author  string `json:"author,omitempty"`
	Decided bool   `json:"decided,omitempty"`
}

// Store gives the trails and tallies that earlier events left, or else zero ones.
type Store interface {
	Trail(signal string) Trail
	Tally(Group) Tally
}

// Book holds the trails and tallies that a run of events has touched.
type Book struct {
	Trails  map[string]*Trail
	Tallies map[Group]*Tally
	earlier Store
}

// NewBook continues from a store or, with nil, starts at the first event.
func NewBook(earlier Store) *Book {
	return &Book{Trails: map[string]*Trail{}, Tallies: map[Group]*Tally{}, earlier: earlier}
}

// Apply counts one event.
func (b *Book) Apply(e core.Event) {
	switch c := e.Change.(type) {
	case *core.SignalSeen:
		b.trail(e).about(c.RepoID, cmp.Or(c.Label, c.Source))
	case *core.SignalReceived:
		t := b.trail(e)
		t.about(c.RepoID, cmp.Or(c.Trigger.Label, c.Trigger.Source))
		t.Asked = cmp.Or(c.Trigger.At, e.Time).UTC()
	case *core.SignalRetried:
		b.trail(e).Asked = c.At.UTC()
	case *core.RoundStarted:
		t := b.trail(e)
		t.Began, t.Asked, t.Model, t.Attempt, t.Proven, t.Counted = t.Asked, time.Time{}, "", 0, false, false
	case *core.RunStarted:
		t := b.trail(e)
		t.Model, t.Attempt = c.Model, c.Attempt
		b.count(e, t.Model, Counts{Runs: 1})
	case *core.RunEnded:
		t := b.trail(e)
		if c.Verdict.Outcome == verdict.Succeeded {
			t.Proven = c.Verdict.Evidence.Grade == verdict.Proven
		}
		b.count(e, t.Model, Counts{CostUSD: c.Verdict.CostUSD})
	case *core.CooldownStarted:
		b.count(e, b.trail(e).Model, Counts{HandedOn: 1})
	case *core.RoundEnded:
		// What another sentinel did is for its own statistics.
		if t := b.trail(e); !t.Counted && !c.Elsewhere {
			t.Counted = true
			b.count(e, t.Model, t.ending(c.Phase))
		}
	case *core.WriteDone:
		if c.Pull.Number != 0 {
			b.pull(e, c.Pull)
		}
	case *core.PullChanged:
		// One that a teammate opened is followed too, and is theirs to count.
		if c.Number == b.trail(e).Pull {
			b.pull(e, c.Pull)
		}
	}
}

func (t *Trail) about(repo int64, label string) { t.Repo, t.Label = repo, label }

func (t *Trail) ending(phase core.Phase) Counts {
	escalated := one(t.Attempt > 1)
	switch phase {
	case core.Succeeded:
		return Counts{Succeeded: 1, Proven: one(t.Proven), Escalated: escalated, Rescued: escalated}
	case core.Failed:
		return Counts{Failed: 1, Escalated: escalated}
	case core.Refused:
		return Counts{Refused: 1}
	}
	return Counts{Cancelled: 1}
}

func (b *Book) pull(e core.Event, p core.Pull) {
	t := b.trail(e)
	if p.Number != t.Pull {
		t.Pull, t.Author, t.Decided = p.Number, t.Model, false
		b.count(e, t.Author, Counts{PullRequests: 1}).Waits.record(e.Time.Sub(t.Began))
	}
	if !p.Open() && !t.Decided {
		t.Decided = true
		b.count(e, t.Author, Counts{Merged: one(p.Merged), Closed: one(!p.Merged)})
	}
}

// count adds to the event's day, and to the tally that it returns.
func (b *Book) count(e core.Event, model string, c Counts) *Tally {
	t := b.trail(e)
	b.tally(Group{Day: dayOf(e.Time), Repo: t.Repo}).add(c)
	total := b.tally(Group{Repo: t.Repo, Label: t.Label, Model: model})
	total.add(c)
	return total
}

func (b *Book) trail(e core.Event) *Trail {
	t := b.Trails[e.Signal]
	if t == nil {
		if t = new(Trail); b.earlier != nil {
			*t = b.earlier.Trail(e.Signal)
		}
		b.Trails[e.Signal] = t
	}
	return t
}

func (b *Book) tally(g Group) *Tally {
	t := b.Tallies[g]
	if t == nil {
		if t = new(Tally); b.earlier != nil {
			*t = b.earlier.Tally(g)
		}
		t.Group, b.Tallies[g] = g, t
	}
	return t
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
