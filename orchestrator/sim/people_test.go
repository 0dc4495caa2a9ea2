package sim

import (
	"time"

	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// person does something on GitHub.
func (w *world) person() {
	switch roll := w.IntN(10); {
	case roll < 6 && len(w.pulls) > 0:
		w.review(oneOf(w, w.pulls...))
	case roll < 4:
		w.label()
	case roll < 6:
		l := oneOf(w, w.labels...)
		l.removed = l.Issue != 0
		w.note("%s loses its label", l.signal)
	case roll < 7:
		w.apply(sources.Trigger{Key: sources.Key{Source: "ci", Name: "build", Label: fix}, Yields: true, Revision: oneOf(w, "a", "b", "c")})
	case roll < 8:
		w.label()
	default:
		w.comment()
	}
}

func (w *world) someKey() sources.Key {
	return sources.Key{Issue: 1 + w.IntN(w.issues), Label: oneOf(w, fix, fix, fix, replicate)}
}

func (w *world) label() {
	t := sources.Trigger{Key: w.someKey()}
	if w.chance(5) {
		t.Refusal = "no write access"
	}
	w.apply(t)
}

func (w *world) apply(t sources.Trigger) {
	repo := oneOf(w, w.repos...)
	l := w.labelOf(repo, t.Key)
	if l == nil {
		l = &label{repo: repo, signal: core.SignalID(repo, t.Key)}
		w.labels = append(w.labels, l)
	}
	t.EventID, t.At = w.newID(), w.real.Truncate(time.Second)
	l.Trigger, l.removed = t, false
	w.note("%s is triggered by event %d", l.signal, t.EventID)
}

func (w *world) comment() {
	r, key, at := remark{repo: oneOf(w, w.repos...)}, w.someKey(), w.real.Truncate(time.Second)
	if verb := oneOf(w, sources.Retry, sources.Cancel, ""); verb != "" {
		r.batch.Commands = []sources.Command{{ID: w.newID(), Issue: key.Issue, Verb: verb, Actor: "writer", At: at}}
	} else {
		key.Source = "comment"
		r.batch.Triggers = []sources.Trigger{{Key: key, EventID: w.newID(), At: at}}
	}
	w.talk = append(w.talk, r)
	w.note("a writer comments: %+v", r)
}

func (w *world) review(p *pull) {
	if !p.Open() {
		return
	}
	switch w.IntN(8) {
	case 0:
		p.Closed = true
	case 1:
		p.Closed, p.Merged = true, true
	case 2:
		w.branches[p.branch] = append(w.branches[p.branch], w.newName("by-hand-"))
	case 3, 4:
		p.Draft = !p.Draft
	default:
		p.reviews = append(p.reviews, w.newID())
	}
	w.note("a writer touches %+v at %s", *p, w.tip(p.branch))
}

// operate gives a command, which the core may well refuse.
func (n *node) operate() {
	l := oneOf(n.world, n.labels...)
	about := core.About{Signal: l.signal}
	switch roll := n.IntN(20); {
	case roll < 7:
		n.turn(core.Retry{About: about, Steal: n.chance(15)})
	case roll < 10:
		n.turn(core.Cancel{About: about})
	case roll < 13:
		n.turn(core.SetPaused{Paused: n.chance(30)})
	case roll < 15:
		n.turn(core.Capacity{Lacking: oneOf(n.world, "", "", "no worker")})
	case roll < 16:
		n.turn(core.Interrupt{})
	case roll < 18:
		n.turn(core.Kickoff{About: core.About{Signal: n.newName("task-")}, Repo: core.Repository{ID: core.Local}})
	case l.Issue != 0:
		n.learn(l.repo)
		n.turn(core.Kickoff{About: about, Repo: core.Repository{ID: l.repo}, Trigger: sources.Trigger{Key: l.Key, EventID: l.EventID}})
	}
}
