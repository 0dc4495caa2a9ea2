package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"sentinel/orchestrator/core"
)

// world is one seed's sentinels and all that lies outside them.
type world struct {
	*rand.Rand
	hub
	seed  uint64
	trace *strings.Builder
	// real is the true time, from which each sentinel's clock may stray.
	real  time.Time
	nodes []*node
	// faults is the percentage of steps that go wrong.
	faults int
	// jumps lets clocks jump.
	jumps bool
	// thorough adds the checks that are too slow for every seed.
	thorough bool
	requests map[request]*handling
	// answered says which request each review was answered under.
	answered map[string]*handling
}

func newWorld(seed uint64) *world {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed, real: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		thorough: seed%32 == 0, requests: map[request]*handling{}, answered: map[string]*handling{},
	}
	w.faults = oneOf(w, 0, 10, 10, 30)
	w.jumps = w.faults > 0 && w.chance(40)
	w.hub = newHub(oneOf(w, 1, 1, 2, 3), oneOf(w, 1, 1, 2, 3))
	rules := w.drawRules()
	for _, name := range []string{"ann", "bob"}[:oneOf(w, 1, 2)] {
		w.nodes = append(w.nodes, newNode(w, name, rules))
	}
	return w
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func (w *world) fault() bool { return w.chance(w.faults) }

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.Int64N(int64(limit))).Truncate(time.Millisecond)
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) note(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, w.real.Format("02 15:04:05 ")+format+"\n", args...)
	}
}

// storm interleaves people, sentinels and faults, one small step at a time.
func (w *world) storm() {
	for _, n := range w.nodes {
		n.start()
	}
	for range 1 + w.IntN(3) {
		w.label()
	}
	for range 20 + w.IntN(100) {
		w.real = w.real.Add(time.Millisecond + w.upTo(time.Second))
		switch n, roll := oneOf(w, w.nodes...), w.IntN(100); {
		case roll < 10:
			w.person()
		case roll < 14 && w.faults > 0 && len(w.pulls) > 0 && !n.unsettled():
			w.loseState(n)
		case roll < 30 && w.fault():
			w.mishap(n)
		case !n.up && w.chance(70):
		case !n.up:
			n.start()
		case roll >= 96:
			n.operate()
		case roll >= 92 || len(n.workers) == 0 && roll >= 45:
			n.poll(oneOf(w, w.repos...))
		case !n.workOnce():
			w.pass(w.upTo(4 * time.Minute))
		}
	}
}

func (w *world) mishap(n *node) {
	switch roll := w.IntN(10); {
	case roll < 2:
		n.crash()
	case roll < 4:
		w.absence(n)
	case roll < 5:
		n.crash()
		n.loseAgents()
	case roll < 7:
		w.pass(w.upTo(3 * time.Hour))
	case w.jumps:
		span := oneOf(w, time.Minute, time.Hour, 30*time.Hour)
		n.jump(w.upTo(2*span) - span)
	}
}

// loseState puts in a sentinel's place one that knows nothing, and hears no
// comment from before its time.
func (w *world) loseState(n *node) {
	n.crash()
	heir := newNode(w, w.newName(n.name+"-"), n.rules)
	for _, repo := range w.repos {
		heir.heard[repo] = len(w.talk)
	}
	w.note("%s loses its state folder, and is now %s", n.name, heir.name)
	w.nodes[slices.Index(w.nodes, n)] = heir
}

// absence keeps a sentinel down for hours, while any other carries on.
func (w *world) absence(n *node) {
	n.crash()
	w.pass(w.upTo(3 * time.Hour))
	for _, other := range w.nodes {
		if other.up {
			other.pollAll()
		}
	}
}

// pass lets time go by, and holds Wake to its word.
func (w *world) pass(d time.Duration) {
	var wakes [2]time.Time
	for i, n := range w.nodes {
		if n.up {
			n.turn()
			wakes[i] = core.Wake(n.state, n.rules, n.now())
		}
	}
	w.real = w.real.Add(d)
	for i, n := range w.nodes {
		if seq := len(n.log); n.up {
			if n.turn(); len(n.log) > seq && (wakes[i].IsZero() || wakes[i].After(n.now())) {
				violated("%s would have slept through %s", n.name, n.log[seq].Change.Type())
			}
		}
	}
}

// calm stops the faults and the people. Everything must then come to an end.
func (w *world) calm() {
	for _, n := range w.nodes {
		// A claim whose answer was lost before its round was cancelled has to go stale.
		if w.faults > 0 {
			n.rules.StealAfter = 1
		}
	}
	w.faults = 0
	w.note("the faults stop")
	for _, n := range w.nodes {
		n.mend()
	}
	wait, before := time.Minute, 0
	for range 1000 {
		for _, n := range w.nodes {
			n.drain()
		}
		for _, n := range w.nodes {
			n.pollAll()
			n.drain()
		}
		switch {
		case w.progress() != before:
			wait, before = 5*time.Minute, w.progress()
		case !slices.ContainsFunc(w.nodes, (*node).unsettled):
			return
		case wait > 100*24*time.Hour:
			violated("nothing moves any more: %s", w.unsettledSignals())
		default:
			wait *= 4
		}
		w.pass(wait)
	}
	violated("the work never ends: %s", w.unsettledSignals())
}

func (w *world) progress() (steps int) {
	for _, n := range w.nodes {
		steps += n.progress
	}
	return steps
}

func (w *world) unsettledSignals() (all string) {
	for _, n := range w.nodes {
		all += fmt.Sprintf("\n%s: %s", n.name, encode(n.state))
	}
	return all
}
