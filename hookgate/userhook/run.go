package userhook

import (
	"context"
	"slices"
	"strings"
	"sync"

	"sentinel/hookgate/dialect"
)

// Due returns, for each of c's uses, the groups that it sets off. A hook that is
// written in several places comes once for a use, and one for which native is
// true not at all, since the agent runs it itself.
func (s Set) Due(c dialect.Call, native func(Group, Hook) bool) [][]Group {
	due := make([][]Group, len(uses(c)))
	for i, u := range uses(c) {
		var seen []Hook
		for _, g := range s.Groups {
			if !g.Selector.Selects(c, u) {
				continue
			}
			hooks := g.Hooks
			g.Hooks = nil
			for _, h := range hooks {
				if !slices.ContainsFunc(seen, h.same) && !native(g, h) {
					seen, g.Hooks = append(seen, h), append(g.Hooks, h)
				}
			}
			if len(g.Hooks) > 0 {
				due[i] = append(due[i], g)
			}
		}
	}
	return due
}

func (h Hook) same(other Hook) bool {
	return strings.TrimSpace(h.Command) == strings.TrimSpace(other.Command) && slices.Equal(h.Env, other.Env) &&
		(h.Name == other.Name || h.Name == "" || other.Name == "")
}

// Run runs each use's groups side by side in the project's folder, and merges
// their answers in the order in which the hooks are written.
func Run(due [][]Group, c dialect.Call, project string) Outcome {
	var o Outcome
	for use := 0; use < len(due) && o.Denial == ""; use++ {
		o.merge(together(due[use], func(g Group) Outcome { return g.run(c, use, project) }))
	}
	if len(o.announced) > 0 {
		slices.Sort(o.announced)
		o.Notices = append(o.Notices, "hookgate ran "+strings.Join(slices.Compact(o.announced), ", "))
	}
	return o
}

// run runs g for one of the call's uses.
func (g Group) run(c dialect.Call, use int, project string) Outcome {
	one := func(h Hook) Outcome {
		o := h.run(context.Background(), c.PayloadFor(g.Selector.Agent, uses(c)[use]), project, c.Session).outcome(h, g.Selector)
		if g.Announce {
			o.announced = []string{h.title()}
		}
		return o
	}
	if !g.Sequential {
		return together(g.Hooks, one)
	}
	var o Outcome
	for _, h := range g.Hooks {
		next := one(h)
		if o.merge(next); o.Denial != "" || o.Stop != "" {
			break
		}
		if next.Changes == "" || !c.CanRewrite() {
			continue
		}
		// A rewrite that cannot be read is refused later, by the caller.
		if rewritten, err := c.Rewritten(next.Changes); err == nil && len(rewritten.Uses) == len(c.Uses) {
			c = rewritten
		}
	}
	return o
}

func together[T any](jobs []T, run func(T) Outcome) Outcome {
	outcomes := make([]Outcome, len(jobs))
	var wg sync.WaitGroup
	for i, job := range jobs {
		wg.Go(func() { outcomes[i] = run(job) })
	}
	wg.Wait()
	var merged Outcome
	for _, o := range outcomes {
		merged.merge(o)
	}
	return merged
}
