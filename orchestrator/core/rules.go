package core

import (
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// Rules are the settings that decisions depend on.
type Rules struct {
	Slots      int
	Agent      config.Agent
	Escalation config.Escalation
	Budget     config.Budget
	// Verification is how long a run may last beyond its agent's timeout.
	Verification time.Duration
	// Repos are the repositories being served. The signals of any other are left alone.
	Repos map[int64]RepoRules
	// Priced reports whether a model's tokens can be turned into dollars.
	Priced func(model string) bool
	// StealAfter is as for claim.Want.
	StealAfter int
	// Hooks name the destinations of notifications.
	Hooks []string
	// Speed divides waits, for rehearsals and tests.
	Speed int
	// ByHand leaves alone all but the signals that an operator started.
	ByHand bool
	// Closed admits nothing.
	Closed bool
}

// RepoRules are the settings of one repository.
type RepoRules struct {
	// Slots is zero for no limit of its own.
	Slots int
	// Playbook is nil until the repository's settings have been read. Meanwhile
	// nothing starts there.
	Playbook func(label string) Playbook
}

// Playbook is what the core needs to know of one. A zero field leaves the
// configured value.
type Playbook struct {
	Proof   verdict.Proof
	Model   string
	Timeout time.Duration
	Level   config.Level
	Scope   scope.Scope
}

// Limits and waits that have no setting.
const (
	// MaxFollowUps holds for CI and for reviews, each, in one round.
	MaxFollowUps = 3
	// maxFaults infrastructure failures in a row fail a signal.
	maxFaults    = 6
	firstBackOff = 30 * time.Second
	firstPause   = 5 * time.Minute
	longestPause = time.Hour
	// ciGrace is how long CI has to appear, and ciLimit how long to end.
	ciGrace = 5 * time.Minute
	ciLimit = 3 * time.Hour
	// headStart is how long a review is left to the sentinel that worked last.
	headStart = 15 * time.Minute
	// clockSlack is how far the clock may go back before waits move with it.
	clockSlack = time.Minute
)

// Scale returns how long a wait really lasts.
func (r Rules) Scale(wait time.Duration) time.Duration { return wait / time.Duration(max(r.Speed, 1)) }

// ClaimPeriod is how long a claim outlasts the work that it covers. At any
// speed it leaves time for the push that renews it.
func (r Rules) ClaimPeriod() time.Duration { return max(r.Scale(15*time.Minute), 6*time.Second) }

func (r Rules) tends(sig *Signal) bool {
	_, served := r.Repos[sig.RepoID]
	return served && (!r.ByHand || sig.Round.Manual != nil)
}

func (r Rules) knows(sig *Signal) bool { return r.Repos[sig.RepoID].Playbook != nil }

func (r Rules) playbook(sig *Signal) Playbook { return r.Repos[sig.RepoID].Playbook(sig.Label) }

// priced reports whether a run's cost in dollars will be known.
func (r Rules) priced(harness config.Harness, model string) bool {
	return harness == config.Claude || harness != config.Command && r.Priced(model)
}
