package sim

import (
	"time"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
)

// drawRules keeps the limits low, so that a short history meets them.
func (w *world) drawRules() core.Rules {
	rules := core.Rules{
		Slots: oneOf(w, 1, 2, 3),
		Agent: config.Agent{
			Harness: oneOf(w, config.Claude, config.Claude, config.Command), Model: "small",
			Timeout: 10 * time.Minute, Verify: oneOf(w, config.Local, config.CI),
		},
		Escalation: config.Escalation{
			Enabled: w.chance(80), Model: "large", Cooldown: oneOf(w, 0, 5*time.Minute, 40*time.Minute),
			MaxAttempts: 1 + w.IntN(5), TimeoutPct: 150,
		},
		Budget:       config.Budget{AttemptUSD: 10, DailyUSD: oneOf(w, 12., 25, 500), DailyAttempts: oneOf(w, 3, 8, 200)},
		Verification: 5 * time.Minute,
		Repos:        map[int64]core.RepoRules{core.Local: {}},
		Priced:       func(string) bool { return false },
		StealAfter:   w.IntN(2),
		Hooks:        []string{"chat"}[:w.IntN(2)],
	}
	for _, repo := range w.repos {
		rules.Repos[repo] = core.RepoRules{Slots: oneOf(w, 0, 0, 1)}
	}
	return rules
}

// learn gives a sentinel a repository's playbooks, as its first fetch does.
func (n *node) learn(repo int64) {
	n.rules.Repos[repo] = core.RepoRules{Slots: n.rules.Repos[repo].Slots, Playbook: n.playbook}
}

// playbook is called by every stage of Advance, so it can end one that loops.
func (n *node) playbook(label string) core.Playbook {
	if n.lookUps++; n.lookUps > 10_000 {
		violated("Advance does not end")
	}
	if label == replicate {
		return core.Playbook{Proof: verdict.ProveFailure}
	}
	return core.Playbook{Proof: verdict.ProveFix}
}
