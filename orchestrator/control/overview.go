package control

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/status"
)

// Query selects an Overview.
type Query struct {
	journal.Selection
	// Open, unless 0, limits the open signals of each state but running.
	Open int
	// At, unless zero, is an earlier time to replay to.
	At time.Time
}

// Overview is what `status --json` prints.
type Overview struct {
	// Daemon is nil when none is up, and for an earlier time.
	Daemon *Daemon   `json:"daemon"`
	At     time.Time `json:"at,omitzero"`
	status.Heading
	// Notes are worth knowing, but hold nothing up.
	Notes []string `json:"notes"`
	// Open counts the open signals by state, whether they are listed or not.
	Open map[core.Phase]int `json:"open"`
	// More is set when signals were left out.
	More bool `json:"more"`
	// Signals are oldest first. They stay the last field, for encode.
	Signals []status.Signal `json:"signals"`
}

// Blank returns the Overview of a state folder in which nothing has happened.
func Blank() Overview {
	return Overview{Heading: status.HeadingOf(core.Global{}, time.Time{}), Notes: []string{}, Open: map[core.Phase]int{}, Signals: []status.Signal{}}
}

func overview(ctx context.Context, s service, q Query) (Raw, error) {
	list, now := s.journal.List, journal.Now()
	if !q.At.IsZero() {
		list, now = s.journal.ListAt, q.At
	}
	l, err := list(q.Selection, now)
	if err != nil {
		return nil, err
	}
	o, states := Blank(), byState(l.Open)
	o.At, o.More = q.At, l.More
	if q.At.IsZero() && s.engine != nil {
		s.addLiveCost(states[core.Running])
	}
	listed := slices.Clip(l.Closed)
	for state, open := range states {
		shown := first(state, open, cmp.Or(q.Open, len(open)))
		o.Open[state], o.More, listed = len(open), o.More || len(shown) < len(open), append(listed, shown...)
	}
	if o.Heading = status.HeadingOf(l.Global, now); q.At.IsZero() {
		s.present(ctx, &o, l.Global, now, slices.Concat(states[core.Running], l.Open[max(len(l.Open)-recent, 0):], l.Closed[:min(len(l.Closed), recent)]))
	}
	if q.Repo != 0 {
		o.narrow(l.Global, q.Repo)
	}
	slices.SortFunc(listed, func(a, b journal.Listed) int { return cmp.Compare(a.Born, b.Born) })
	return o.encode(listed)
}

// addLiveCost counts what agents have spent so far, which the ledger learns only at their end.
func (s service) addLiveCost(running []journal.Listed) {
	for i, one := range running {
		if sig, _ := s.journal.Signal(one.ID()); sig != nil && sig.Live != nil && one.HasAgent() {
			running[i].Card = one.Spending(s.engine.Executor().Record(sig.Live.ID).Spent())
		}
	}
}

// recent is how many of the newest signals are searched for a model with no price.
const recent = 20

func byState(open []journal.Listed) map[core.Phase][]journal.Listed {
	states := map[core.Phase][]journal.Listed{}
	for _, one := range open {
		state := one.State()
		states[state] = append(states[state], one)
	}
	return states
}

// first returns the n signals of a state that matter most: of waiting ones the
// oldest, and of ended ones the latest.
func first(state core.Phase, open []journal.Listed, n int) []journal.Listed {
	switch state {
	case core.Running:
		return open
	case core.Queued, core.Cooldown, core.Watching:
		return open[:min(len(open), n)]
	}
	return status.Latest(open, n)
}

// present adds what the ledger does not hold. A config that does not load hides nothing.
func (s service) present(ctx context.Context, o *Overview, g core.Global, now time.Time, newest []journal.Listed) {
	settings := sync.OnceValues(func() (config.Config, error) { return s.config(ctx) })
	if len(g.Outages) > 0 || len(g.Repos) > 1 {
		if cfg, err := settings(); err == nil {
			o.Heading = status.HeadingOf(status.Served(g, cfg.Sentinel.Repos), now)
		}
	}
	if o.Daemon = s.daemon(); s.engine != nil {
		if halted := s.engine.Halted(); halted.Reason != "" {
			o.Problems = append(o.Problems, status.Problem{Kind: "paused", Reason: halted.Reason, Since: halted.Since})
		}
		if note := s.engine.ConfigNote(); note != "" {
			o.Notes = append(o.Notes, note)
		}
	}
	unpriced := map[string]bool{}
	for _, one := range newest {
		for _, model := range one.Unpriced() {
			unpriced[model] = true
		}
	}
	for _, model := range slices.Sorted(maps.Keys(unpriced)) {
		cfg, _ := settings()
		if _, priced := cfg.Sentinel.PriceOf(model); !priced {
			o.Notes = append(o.Notes, fmt.Sprintf(
				"%s has no price, so its cost is not counted and only sentinel.budget.daily_attempts caps it; add it to sentinel.prices", model))
		}
	}
}

// narrow leaves out the other repositories and their outages.
func (o *Overview) narrow(g core.Global, repo int64) {
	o.Repos = []string{}
	for _, r := range g.Repos {
		if r.ID == repo {
			o.Repos = []string{r.Name}
		}
	}
	o.Problems = slices.DeleteFunc(o.Problems, func(p status.Problem) bool { return p.Kind == "outage" && !slices.Contains(o.Repos, p.Repo) })
}

// encode gives the cards the place of the Signals, of which there are none.
func (o *Overview) encode(listed []journal.Listed) (Raw, error) {
	const end = "]}"
	doc, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	size := len(end)
	for _, one := range listed {
		size += len(one.Card) + 1
	}
	doc = slices.Grow(doc[:len(doc)-len(end)], size)
	for i, one := range listed {
		if i > 0 {
			doc = append(doc, ',')
		}
		doc = append(doc, one.Card...)
	}
	return append(doc, end...), nil
}
