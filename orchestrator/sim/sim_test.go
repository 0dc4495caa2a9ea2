package sim

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sentinel/orchestrator/core"
)

var (
	seeds   = flag.Uint64("seeds", 2000, "how many seeds to simulate")
	oneSeed = flag.Uint64("seed", 0, "replay this seed alone, and print every step")
)

func TestSimulation(t *testing.T) {
	if *oneSeed != 0 {
		trace, err := traced(*oneSeed)
		if t.Log("\n" + trace); err != nil {
			t.Fatal(err)
		}
		return
	}
	var next, failures atomic.Uint64
	var group sync.WaitGroup
	var mu sync.Mutex
	met := map[string]int{}
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			for seed := next.Add(1); seed <= *seeds && failures.Load() < 5; seed = next.Add(1) {
				w := newWorld(seed)
				if err := w.play(); err != nil {
					failures.Add(1)
					t.Errorf("%v\nreplay it: go test ./orchestrator/sim -run Simulation -seed %d", err, seed)
				}
				mu.Lock()
				for _, n := range w.nodes {
					for _, e := range n.log {
						met[kindOf(e)]++
					}
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()
	for _, kind := range slices.Sorted(maps.Keys(met)) {
		t.Logf("%8d %s", met[kind], kind)
	}
	// Invariants say nothing about what never happens.
	for _, kind := range strings.Fields(rare) {
		if met[kind] == 0 && !t.Failed() && *seeds >= 1000 {
			t.Errorf("no seed came to %s", kind)
		}
	}
}

const rare = `signal.seen signal.retried signal.ordered signal.delayed signal.requeued cooldown.started run.stopping
	claim.held write.abandoned ci.settled pull.changed follow_up.requested dispatch.paused dispatch.resumed
	dispatch.capped capacity.changed clock.went_back notification.ended write.done:unskip write.done:deliver
	round.ended:succeeded round.ended:failed round.ended:cancelled round.ended:refused`

func kindOf(e core.Event) string {
	switch c := e.Change.(type) {
	case *core.RoundEnded:
		return c.Type() + ":" + string(c.Phase)
	case *core.WriteDone:
		return c.Type() + ":" + string(c.Kind)
	}
	return e.Change.Type()
}

func TestASeedReplaysExactly(t *testing.T) {
	for seed := range uint64(10) {
		first, _ := traced(seed)
		if again, _ := traced(seed); first != again || first == "" {
			t.Errorf("seed %d went two ways", seed)
		}
	}
}

func traced(seed uint64) (string, error) {
	w := newWorld(seed)
	w.trace = new(strings.Builder)
	err := w.play()
	return w.trace.String(), err
}

// play turns a broken invariant, or a panic in the core, into an error.
func (w *world) play() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("seed %d: %v", w.seed, cause)
		}
	}()
	w.storm()
	w.calm()
	w.auditEnd()
	return nil
}

func violated(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
