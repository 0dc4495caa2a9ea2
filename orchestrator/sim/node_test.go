package sim

import (
	"bytes"
	"encoding/json"
	"maps"
	"time"

	"sentinel/orchestrator/core"
)

// node is one sentinel: its loop, its ledger and its machine.
type node struct {
	*world
	books
	name  string
	rules core.Rules
	up    bool
	// skew is how far its clock is off, and gained is the sum of its jumps forward.
	skew, gained time.Duration

	state *core.State
	log   []core.Event
	// closed holds the signals that the journal would have dropped from memory.
	closed map[string]*row

	workers []*worker
	agents  []*agent
	// echoes are inputs that will arrive again, or late.
	echoes []core.Input
	// heard counts the comments read in each repository.
	heard map[int64]int
	// refused remembers for each write whether GitHub will ever take it.
	refused map[uint64]bool

	lookUps, progress int
}

// row is a closed signal: what the ledger stores, and a copy for reading only.
type row struct {
	stored []byte
	*core.Signal
}

func newNode(w *world, name string, rules core.Rules) *node {
	rules.Repos = maps.Clone(rules.Repos)
	return &node{
		world: w, books: books{tabs: map[string]*tab{}}, name: name, rules: rules, state: core.NewState(),
		closed: map[string]*row{}, heard: map[int64]int{}, refused: map[uint64]bool{},
	}
}

func (n *node) now() time.Time { return n.real.Add(n.skew) }

func (n *node) jump(by time.Duration) {
	n.skew, n.gained = n.skew+by, n.gained+max(by, 0)
	n.note("%s's clock jumps by %v", n.name, by)
}

func (n *node) start() {
	n.up = true
	n.learn(core.Local)
	n.turn(core.Started{})
}

// crash loses all but the ledger and the agents.
func (n *node) crash() {
	n.note("%s crashes", n.name)
	n.up, n.workers, n.echoes, n.state = false, nil, nil, decode[core.State](encode(n.state))
	for repo, r := range n.rules.Repos {
		n.rules.Repos[repo] = core.RepoRules{Slots: r.Slots}
	}
	if n.chance(20) {
		clear(n.heard)
	}
}

// mend does what an operator would who wants the work done.
func (n *node) mend() {
	if !n.up {
		n.start()
	}
	n.turn(append(n.echoes, core.SetPaused{}, core.Capacity{})...)
	n.echoes = nil
}

// turn is one turn of the engine's loop.
func (n *node) turn(inputs ...core.Input) {
	n.real, n.lookUps = n.real.Add(time.Millisecond), 0
	var events []core.Event
	for _, in := range inputs {
		events = append(events, n.step(in)...)
	}
	events = append(events, core.Advance(n.state, n.rules, n.now())...)
	for _, e := range events {
		if n.trace != nil {
			n.note("%s   %d %s %s %s", n.name, e.Seq, e.Signal, e.Change.Type(), encode(e.Change))
		}
		n.log = append(n.log, e)
		n.audit(e)
	}
	for id, sig := range n.state.Signals {
		if !sig.Open() {
			n.closed[id] = &row{encode(sig), sig}
			delete(n.state.Signals, id)
		}
	}
	n.reconcile(core.Owed(n.state, n.rules, n.now()))
}

func (n *node) step(in core.Input) []core.Event {
	for _, id := range in.Names() {
		if r := n.closed[id]; r != nil {
			n.state.Signals[id] = decode[core.Signal](r.stored)
			delete(n.closed, id)
		}
	}
	if n.thorough {
		before := encode(n.state)
		_, _ = core.Decide(n.state, n.rules, in, n.now())
		core.Owed(n.state, n.rules, n.now())
		core.Looks(n.state, n.rules, n.now())
		if !bytes.Equal(before, encode(n.state)) {
			violated("deciding on %T changed the state", in)
		}
	}
	events, _ := core.Step(n.state, n.rules, in, n.now())
	return events
}

// hear takes an input that is safe to repeat, and may see to it that it is.
func (n *node) hear(in core.Input) {
	if n.fault() {
		n.echoes = append(n.echoes, in)
	}
	if len(n.echoes) > 0 && n.chance(30) {
		var late core.Input
		late, n.echoes = n.echoes[0], n.echoes[1:]
		n.turn(in, late)
		return
	}
	n.turn(in)
}

func (n *node) signal(id string) *core.Signal {
	if r := n.closed[id]; r != nil {
		return r.Signal
	}
	return n.state.Signals[id]
}

func (n *node) unsettled() bool {
	for _, sig := range n.state.Signals {
		if !sig.Settled() {
			return true
		}
	}
	return len(n.workers) > 0 || len(n.state.Global.Notifications) > 0
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

func decode[T any](data []byte) *T {
	v := new(T)
	if err := json.Unmarshal(data, v); err != nil {
		panic(err)
	}
	return v
}
