package core

import (
	"fmt"
	"time"

	"sentinel/internal/config"
)

// day is the window of the daily caps. Speed does not shorten it.
const day = 24 * time.Hour

// cent absorbs the rounding in sums of dollars.
const cent = 0.01

// Spend is what was used in the minute that ends at Minute.
type Spend struct {
	Minute time.Time `json:"minute"`
	Runs   int       `json:"runs,omitempty"`
	USD    float64   `json:"usd,omitempty"`
}

func (g *Global) spend(at time.Time, runs int, usd float64) {
	g.Spend = g.Recent(at)
	if n := len(g.Spend); n == 0 || g.Spend[n-1].Minute.Before(at) {
		g.Spend = append(g.Spend, Spend{Minute: at.Truncate(time.Minute).Add(time.Minute)})
	}
	last := &g.Spend[len(g.Spend)-1]
	last.Runs, last.USD = last.Runs+runs, last.USD+usd
}

// Recent returns the spending that counts against the daily caps.
func (g *Global) Recent(now time.Time) []Spend {
	recent := g.Spend
	for len(recent) > 0 && !now.Before(recent[0].Minute.Add(day)) {
		recent = recent[1:]
	}
	return recent
}

func (r Rules) attemptCap() float64 { return min(r.Budget.AttemptUSD, r.Budget.DailyUSD) }

func (r Rules) spentReason() string {
	return fmt.Sprintf("the attempt has spent its budget of $%.2f (sentinel.budget.attempt_usd)", r.attemptCap())
}

func (r Run) overBudget() bool { return !r.Unpriced && r.BudgetUSD < cent/100 }

// purse is what is left of the daily caps.
type purse struct {
	budget config.Budget
	recent []Spend
	runs   int
	spent  float64
	// reserved is what live and picked runs may yet spend.
	reserved float64
}

func openPurse(s *State, rules Rules, now time.Time) *purse {
	p := &purse{budget: rules.Budget, recent: s.Global.Recent(now)}
	for _, used := range p.recent {
		p.runs, p.spent = p.runs+used.Runs, p.spent+used.USD
	}
	for _, sig := range s.Signals {
		if sig.Live != nil {
			p.reserved += sig.Live.BudgetUSD
		}
	}
	return p
}

// reserve sets a run's share aside, or says which cap forbids it.
func (p *purse) reserve(run Run) Cap {
	if over := p.runs + 1 - p.budget.DailyAttempts; over > 0 {
		return Cap{
			Reason: fmt.Sprintf("the daily cap of %d runs is reached (sentinel.budget.daily_attempts)", p.budget.DailyAttempts),
			Until:  p.freed(float64(over), func(s Spend) float64 { return float64(s.Runs) }),
		}
	}
	over := p.spent + run.BudgetUSD - p.budget.DailyUSD - cent/100
	if run.BudgetUSD > 0 && over+p.reserved > 0 {
		capped := Cap{Reason: fmt.Sprintf("another attempt could pass the daily cap of $%.2f (sentinel.budget.daily_usd)", p.budget.DailyUSD)}
		if over > 0 {
			capped.Until = p.freed(over, func(s Spend) float64 { return s.USD })
		}
		return capped
	}
	p.runs, p.reserved = p.runs+1, p.reserved+max(run.BudgetUSD, 0)
	return Cap{}
}

// freed returns when the given amount will have left the window.
func (p *purse) freed(amount float64, measure func(Spend) float64) time.Time {
	for _, used := range p.recent {
		if amount -= measure(used); amount <= 0 {
			return used.Minute.Add(day)
		}
	}
	return time.Time{}
}

// DispatchCapped records which cap holds work back or, with no reason, that none does.
type DispatchCapped struct{ Cap }

// Type implements Change.
func (*DispatchCapped) Type() string { return "dispatch.capped" }

func (c *DispatchCapped) apply(s *State, _ *Signal, _ Event) { s.Global.Cap = c.Cap }

// String gives the reason and when the cap lifts.
func (c Cap) String() string {
	if c.Until.IsZero() {
		return c.Reason + "; it lifts when running attempts end"
	}
	return c.Reason + "; it lifts at " + c.Until.UTC().Format(time.RFC3339)
}
