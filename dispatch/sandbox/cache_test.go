package sandbox

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"sentinel/internal/folder"
)

const (
	store = `mkdir -p "$GOCACHE"; echo "$2" >"$GOCACHE/$1"`
	dump  = `echo $(cat "$GOCACHE"/* 2>/dev/null)`
)

// eachCache runs a test with overlays, where this machine has them, and with copies.
func eachCache(t *testing.T, test func(t *testing.T, open func() box)) {
	t.Run("overlay", func(t *testing.T) { test(t, newMachine(t).open) })
	t.Run("copy", func(t *testing.T) {
		m := newMachine(t)
		test(t, func() box {
			b := m.open()
			b.confiner.(*bubblewrap).canOverlay = func() bool { return false }
			return b
		})
	})
	t.Run("wrapper", func(t *testing.T) {
		m := newMachine(t)
		m.wrap()
		test(t, m.open)
	})
}

func TestOnlyBaseWritesTheSharedCaches(t *testing.T) {
	eachCache(t, func(t *testing.T, open func() box) {
		first := open()
		first.run(Agent, store, "a", "poison")
		first.run(Base, store, "a", "one")
		first.run(Base, store, "b", "two")
		must(t, first.Finish(Base))
		first.expect(Verify, "one two", dump)
		first.run(Verify, store, "b", "poison")
		must(t, first.Close())

		second := open()
		second.run(Agent, `rm "$GOCACHE/b"; `+store, "a", "mine")
		second.expect(Agent, "mine", dump)
		second.expect(Verify, "one two", dump)
		second.run(Base, `rm "$GOCACHE/a"; `+store, "c", "three")
		must(t, second.Finish(Base))
		// A view does not change under a run that has it.
		second.expect(Verify, "one two", dump)
		open().expect(Agent, "two three", dump)
	})
}

func TestAFailedOverlayIsNotTrustedAgain(t *testing.T) {
	m := newMachine(t)
	b := m.open()
	b.run(Base, store, "a", "one")
	must(t, b.Finish(Base))
	b.expect(Agent, "one", dump)
	proof, layers := overlayProof(m.options), b.rooms[Agent].cache.Layers
	if exists(proof) != (layers != nil) {
		t.Fatalf("layers %v, but the proof exists: %v", layers, exists(proof))
	}
	for _, layer := range layers {
		must(t, folder.Remove(layer))
		if b.script(Agent, "true").Run() == nil || exists(proof) {
			t.Error("a mount without its layer went unnoticed")
		}
	}
	m.open().expect(Agent, "two", store+"; "+dump, "a", "two")
}

func TestConcurrentRunsSeeWholeCaches(t *testing.T) {
	eachCache(t, func(t *testing.T, open func() box) {
		var runs errgroup.Group
		for i := range 3 {
			b := open()
			runs.Go(func() error {
				for range 2 {
					script := `cd "${GOCACHE%/*}"; [ "$(cat a 2>&-)" = "$(cat b 2>&-)" ]; echo $1 >a; echo $1 >b`
					if out, err := b.script(Base, script, fmt.Sprint(i)).CombinedOutput(); err != nil {
						return fmt.Errorf("%w: %s", err, out)
					}
					if err := b.Finish(Base); err != nil {
						return err
					}
				}
				return nil
			})
		}
		must(t, runs.Wait())
		open().expect(Agent, "2", `cd "${GOCACHE%/*}"; cat a b | uniq -c | awk '{print $1}'`)
	})
}
