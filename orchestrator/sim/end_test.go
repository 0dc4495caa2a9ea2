package sim

import (
	"bytes"
	"encoding/json"
	"reflect"

	"sentinel/orchestrator/core"
)

// auditEnd checks a world in which everything has settled.
func (w *world) auditEnd() {
	for _, n := range w.nodes {
		n.auditIdle()
		n.auditReplay()
		for signal, t := range n.tabs {
			if t.posted > t.owed || t.posted < t.owed-t.excused {
				violated("%s posted %d comments for %s, not %d", n.name, t.posted, signal, t.owed)
			}
		}
		for _, l := range w.labels {
			if sig := n.signal(l.signal); !l.removed && !l.Yields && (sig == nil || sig.Known(l.Key) != l.EventID) {
				violated("%s never took in event %d of %s", n.name, l.EventID, l.signal)
			}
		}
	}
	for _, p := range w.pulls {
		if p.Open() && w.openPull(p.signal) != p && !w.claim(p.signal).stolen {
			violated("%s has two open pull requests", p.signal)
		}
	}
}

func (n *node) auditIdle() {
	before := len(n.log)
	n.pass(2 * day)
	if n.pollAll(); len(n.log) > before {
		violated("an idle poll appends %s", n.log[before].Change.Type())
	}
}

func (n *node) auditReplay() {
	replayed := core.NewState()
	for _, e := range n.log {
		if n.thorough {
			stored := core.NewChange(e.Change.Type())
			if err := json.Unmarshal(encode(e.Change), stored); err != nil {
				violated("%s cannot be read back: %v", e.Change.Type(), err)
			}
			e.Change = stored
		}
		core.Apply(replayed, e)
	}
	same := func(live, again any) {
		if !reflect.DeepEqual(live, again) && !bytes.Equal(encode(live), encode(again)) {
			violated("replay gives\n%s\nnot\n%s", encode(again), encode(live))
		}
	}
	same(n.state.Global, replayed.Global)
	for id, sig := range replayed.Signals {
		same(n.signal(id), sig)
	}
}
