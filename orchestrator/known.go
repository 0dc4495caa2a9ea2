package orchestrator

import (
	"sync"

	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// known tells sources which trigger each signal last took in. They ask about
// every labelled issue at every poll, so answers are kept until the next event.
type known struct {
	mu      sync.Mutex
	until   <-chan struct{}
	answers map[sources.Key]int64
}

func (k *known) of(e *Engine, repo int64, key sources.Key) int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	if changed := e.Changed(); changed != k.until {
		k.until, k.answers = changed, map[sources.Key]int64{}
	}
	answer, ok := k.answers[key]
	if !ok {
		// A signal that cannot be read fails the input that names it.
		sig, _ := e.journal.Signal(core.SignalID(repo, key))
		answer = sig.Known(key)
		k.answers[key] = answer
	}
	return answer
}
