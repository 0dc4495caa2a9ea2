package core

import (
	"cmp"
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// Attempt is one model's go at a round. Its retries after infrastructure
// failures and its follow-ups are further runs of the same attempt.
type Attempt struct {
	Harness config.Harness `json:"harness"`
	Model   string         `json:"model"`
	Timeout time.Duration  `json:"timeout"`
	Level   config.Level   `json:"verify"`
	// Outcome is that of the last run, and empty while one is live.
	Outcome verdict.Outcome `json:"outcome,omitempty"`
	CostUSD float64         `json:"cost_usd,omitempty"`
	Elapsed time.Duration   `json:"elapsed,omitempty"`
	// Unpriced is set when the cost is unknown, so that only the cap on runs holds.
	Unpriced bool `json:"unpriced,omitempty"`
	// Worker names the fleet's machine that ran the last run.
	Worker string `json:"worker,omitempty"`
	// Spent is set once the next run must be a new attempt.
	Spent bool `json:"spent,omitempty"`
}

// Run is one launch of an agent.
type Run struct {
	ID      string         `json:"id"`
	Attempt int            `json:"attempt"`
	Harness config.Harness `json:"harness"`
	Model   string         `json:"model"`
	Timeout time.Duration  `json:"timeout"`
	Level   config.Level   `json:"verify"`
	// BudgetUSD is what the run may spend, and so what it reserves.
	BudgetUSD float64 `json:"budget_usd,omitempty"`
	Unpriced  bool    `json:"unpriced,omitempty"`
	// Scope is what the run may change, whatever the playbook says by its end.
	Scope scope.Scope `json:"scope,omitzero"`

	// The rest is filled in as events are applied.

	Seq      uint64    `json:"seq,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Notices  int       `json:"notices,omitempty"`
	Stopping bool      `json:"stopping,omitempty"`
}

// maxAttempts is 1 for work started by hand: its operator is waiting, and chose
// the model.
func (r Rules) maxAttempts(sig *Signal) int {
	if !r.Escalation.Enabled || sig.Round.Manual != nil {
		return 1
	}
	return r.Escalation.MaxAttempts
}

// nextRun plans the run that the signal would get now.
func (r Rules) nextRun(sig *Signal) Run {
	number, attempt := len(sig.Round.Attempts), Attempt{}
	if number == 0 || sig.Round.last().Spent {
		number++
	} else {
		attempt = *sig.Round.last()
	}
	// Only a follow-up is tied to its attempt's model. A retry reads the settings
	// again, since a wrong one may be what stopped it.
	if sig.Round.FollowUp == "" || number > len(sig.Round.Attempts) {
		cost := attempt.CostUSD
		attempt = r.attempt(sig, number)
		attempt.CostUSD = cost
	}
	run := Run{
		ID: RunID(sig.ID, sig.Runs+1), Attempt: number,
		Harness: attempt.Harness, Model: attempt.Model, Timeout: attempt.Timeout, Level: attempt.Level,
		Unpriced: !r.priced(attempt.Harness, attempt.Model), Scope: r.playbook(sig).Scope,
	}
	if !run.Unpriced {
		run.BudgetUSD = r.attemptCap() - attempt.CostUSD
	}
	return run
}

// attempt returns the settings of a round's nth attempt. The multiplier applies
// to the first attempt's timeout, so it does not compound.
func (r Rules) attempt(sig *Signal, n int) Attempt {
	book, manual := r.playbook(sig), *cmp.Or(sig.Round.Manual, &Manual{})
	a := Attempt{
		Harness: r.Agent.Harness,
		Model:   cmp.Or(manual.Model, book.Model, r.Agent.Model),
		Timeout: cmp.Or(manual.Timeout, book.Timeout, r.Agent.Timeout),
		Level:   cmp.Or(manual.Level, book.Level, r.Agent.Verify),
	}
	if n > 1 {
		rung := config.Rung{Harness: r.Escalation.Harness, Model: r.Escalation.Model}
		if ladder := r.Escalation.Ladder; len(ladder) > 0 {
			rung = ladder[min(n-2, len(ladder)-1)]
		}
		a.Harness, a.Model = cmp.Or(rung.Harness, a.Harness), rung.Model
		a.Timeout = a.Timeout / 100 * time.Duration(r.Escalation.TimeoutPct)
	}
	return a
}
