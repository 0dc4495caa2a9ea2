package status

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinel/orchestrator/core"
)

// Card is a Signal as JSON. Lists of thousands are copied from stored cards,
// since decoding and encoding each would take several times as long.
type Card []byte

// What a stored card depends on. This is its first byte.
const (
	onNothing = '='
	// onHold has a reason that gives way to whatever holds all work.
	onHold = '?'
	// onClock is the core's signal, which is presented afresh.
	onClock = '@'
)

// StoreCard returns what a CardReader needs to present a signal at any later time.
func StoreCard(sig *core.Signal) ([]byte, error) {
	if sig.Claim.Holder != "" || waits(sig) && !sig.Round.NotBefore.IsZero() {
		data, err := json.Marshal(sig)
		return append([]byte{onClock}, data...), err
	}
	depends := byte(onNothing)
	if waits(sig) && sig.Delay.Reason == "" {
		depends = onHold
	}
	data, err := json.Marshal(OfSignal(sig, core.Global{}, sig.Updated))
	return append([]byte{depends}, data...), err
}

// CardReader returns the function that turns what StoreCard gave into the JSON
// of OfSignal.
func CardReader(g core.Global, now time.Time) func(stored []byte) (Card, error) {
	held := hold(g)
	return func(stored []byte) (Card, error) {
		switch data := stored[1:]; {
		case stored[0] == onClock:
			var sig core.Signal
			if err := json.Unmarshal(data, &sig); err != nil {
				return nil, fmt.Errorf("reading a signal's card: %w", err)
			}
			return json.Marshal(OfSignal(&sig, g, now))
		case stored[0] == onHold && held != "":
			return sjson.SetBytes(data, "reason", held)
		default:
			return data, nil
		}
	}
}

// ID is the signal's.
func (c Card) ID() string { return gjson.GetBytes(c, "id").Str }

// RepoID is the signal's.
func (c Card) RepoID() int64 { return gjson.GetBytes(c, "repo_id").Int() }

// State is the signal's.
func (c Card) State() core.Phase { return core.Phase(gjson.GetBytes(c, "state").Str) }

// Unpriced names the models of the signal's attempts whose cost is unknown.
func (c Card) Unpriced() (models []string) {
	for _, model := range gjson.GetBytes(c, "attempts.#(unpriced==true)#.model").Array() {
		models = append(models, model.Str)
	}
	return models
}

// Latest returns the n cards that changed last, in no order. Of those that
// changed together it takes the later.
func Latest[C interface{ updated() time.Time }](cards []C, n int) []C {
	if len(cards) <= n {
		return cards
	}
	times, order := make([]int64, len(cards)), make([]int, len(cards))
	for i, c := range cards {
		times[i], order[i] = c.updated().UnixNano(), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(times[a], times[b]), a-b) })
	latest := make([]C, n)
	for i, at := range order[len(order)-n:] {
		latest[i] = cards[at]
	}
	return latest
}

func (c Card) updated() time.Time { return gjson.GetBytes(c, "updated").Time() }

// HasAgent reports whether the signal has a live run.
func (c Card) HasAgent() bool { return gjson.GetBytes(c, "started").Exists() }

// HasOpenPull reports whether the signal's pull request awaits a decision.
func (c Card) HasOpenPull() bool {
	state := gjson.GetBytes(c, "pull_request_state").Str
	return state == "draft" || state == "open"
}

// Spending returns the card with usd added to the cost of its last attempt.
func (c Card) Spending(usd float64) Card {
	path := fmt.Sprintf("attempts.%d.cost_usd", gjson.GetBytes(c, "attempts.#").Int()-1)
	if changed, err := sjson.SetBytes(c, path, gjson.GetBytes(c, path).Float()+usd); err == nil {
		return changed
	}
	return c
}
