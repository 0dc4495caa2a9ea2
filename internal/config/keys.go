package config

import (
	"strconv"
	"time"
)

// This file is the table of keys: each one's name, default and range, once.

const (
	agentOverrides = "agent_overrides"
	repoAlias      = "repo-alias"

	kb  = 1 << 10
	gb  = 1 << 30
	day = 24 * time.Hour
)

func (r *reader) config() Config {
	c := Config{People: r.gate("", defaultGate())}

	// These three have defaults of their own; the rest follow the top level.
	c.Agents = c.People
	c.Agents.Tracking, c.Agents.Gated = Relaxed, nil
	c.Agents.Blocked = []string{
		"git push --force", "git push -f", "git reset --hard",
		"git clean -f", "git clean -fd", "git clean -fdx", "git checkout .", "git restore .",
	}
	c.Agents = r.gate(agentOverrides+".", c.Agents)

	c.Commands = Commands{
		Setup: r.list("agent_overrides.agent_setup_commands", nil),
		Lint:  r.list("agent_overrides.agent_lint_commands", nil),
		Test:  r.list("agent_overrides.agent_test_commands", nil),
	}
	c.Verifying = Verifying{
		Timeout:        r.duration("sentinel.verification.timeout_minutes", time.Minute, 30, 1, 480),
		TestPaths:      r.list("sentinel.verification.test_paths", nil, glob),
		MaxChangeBytes: int64(r.integer("sentinel.verification.max_change_kb", 2048, 1, unbounded)) * kb,
		InstallCpitd:   r.boolean("cpitd_auto_install", true),
	}
	c.Kickoff = Kickoff{
		Verify:       r.level("kickoff_verification"),
		AllowedTools: r.list("kickoff.allowed_tools", nil, trimmed),
	}
	c.Sandbox = Sandbox{
		Command: r.text("sandbox.command", "", wrapper),
		Read:    r.list("sandbox.read", nil, r.path),
		Write:   r.list("sandbox.write", nil, r.path),
		Env:     r.list("sandbox.env", nil, variable),
	}
	c.Signing = Signing{
		Enforcement:    choice(r, "signing_enforcement", Audit, enforcementAlias, Enforce, Audit, SigningOff),
		Key:            r.text("signing_key", "", r.path),
		AllowedSigners: r.text("allowed_signers", "", r.path),
	}
	c.Claims = Claims{
		Remote:     r.text("tracker_remote", "origin", noOption),
		StealAfter: r.switchOrCount("auto_steal_stale_locks"),
	}
	c.Watchdog = Watchdog{
		Enabled:       r.boolean("watchdog.enabled", true),
		Staleness:     r.duration("watchdog.staleness_secs", time.Second, 300, 1, unbounded),
		MaxNudges:     r.integer("watchdog.max_nudges", 5, 0, unbounded),
		CheckInterval: r.duration("watchdog.check_interval_secs", time.Second, 120, 1, unbounded),
		GracePeriod:   r.duration("watchdog.grace_period_secs", time.Second, 300, 0, unbounded),
	}
	c.Sentinel = r.sentinel()
	r.inert()
	r.crossCheck(c)
	return c
}

func defaultGate() Gate {
	return Gate{
		Tracking: Strict,
		Blocked: []string{
			"git push", "git merge", "git rebase", "git cherry-pick", "git reset",
			"git checkout .", "git restore .", "git clean", "git stash", "git tag",
			"git am", "git apply", "git branch -d", "git branch -D", "git branch -m",
		},
		Gated: []string{"git commit"},
		AllowedPrefixes: []string{
			"crosslink ", "git status", "git diff", "git log", "git branch", "git show",
			"cargo test", "cargo build", "cargo check", "cargo clippy", "cargo fmt",
			"npm test", "npm run", "npx ", "tsc", "node ", "python ", "ls", "dir", "pwd", "echo",
		},
		Comments:             CommentsEncouraged,
		InterventionTracking: true,
		DriftThreshold:       3,
		ContextBudgetChars:   1_000_000,
	}
}

func (r *reader) gate(prefix string, d Gate) Gate {
	return Gate{
		Tracking:             choice(r, prefix+"tracking_mode", d.Tracking, nil, Strict, Normal, Relaxed),
		Blocked:              r.list(prefix+"blocked_git_commands", d.Blocked),
		Gated:                r.list(prefix+"gated_git_commands", d.Gated),
		AllowedPrefixes:      r.list(prefix+"allowed_bash_prefixes", d.AllowedPrefixes),
		Comments:             choice(r, prefix+"comment_discipline", d.Comments, disciplineAlias, CommentsRequired, CommentsEncouraged, CommentsOff),
		InterventionTracking: r.boolean(prefix+"intervention_tracking", d.InterventionTracking),
		DriftThreshold:       r.integer(prefix+"reminder_drift_threshold", d.DriftThreshold, 0, unbounded),
		ContextBudgetChars:   max(r.integer(prefix+"context_budget_chars", d.ContextBudgetChars, -unbounded, unbounded), 0),
		CrosslinkBinary:      r.text(prefix+"crosslink_binary", d.CrosslinkBinary, r.program),
	}
}

func (r *reader) sentinel() Sentinel {
	interval := r.integer("sentinel.interval_minutes", 10, 1, 1440)
	harness := r.harness("sentinel.default_agent.harness", Claude)
	return Sentinel{
		Enabled:       r.boolean("sentinel.enabled", false),
		Schedule:      r.text("sentinel.schedule", "@every "+strconv.Itoa(interval)+"m", schedule),
		MaxConcurrent: r.integer("sentinel.max_concurrent_agents", 3, 1, 10),
		Labels: LabelSource{
			Enabled: r.boolean("sentinel.sources.github_labels.enabled", true),
			Labels:  distinct(r.list("sentinel.sources.github_labels.labels", []string{"agent-todo: replicate", "agent-todo: fix"}, label)),
		},
		Trust: Trust{
			Triage: r.boolean("sentinel.trust.triage", false),
			Users:  distinct(r.list("sentinel.trust.users", nil, login)),
		},
		Agent: Agent{
			Harness: harness,
			Command: r.argv("sentinel.default_agent.command"),
			Model:   r.text("sentinel.default_agent.model", "claude-sonnet-4-6", noOption),
			Timeout: r.duration("sentinel.default_agent.timeout_minutes", time.Minute, 30, 5, 480),
			Verify:  r.level("sentinel.default_agent.verify"),
		},
		Escalation: Escalation{
			Enabled:     r.boolean("sentinel.escalation.enabled", true),
			Harness:     r.harness("sentinel.escalation.harness", harness),
			Model:       r.text("sentinel.escalation.model", "claude-opus-4-6", noOption),
			Cooldown:    r.duration("sentinel.escalation.cooldown_minutes", time.Minute, 30, 5, 1440),
			MaxAttempts: r.integer("sentinel.escalation.max_attempts", 2, 1, 5),
			TimeoutPct:  r.integer("sentinel.escalation.timeout_multiplier_pct", 150, 1, 10_000),
		},
		Budget: Budget{
			AttemptUSD:    r.amount("sentinel.budget.attempt_usd", 10, 0.0001),
			DailyUSD:      r.amount("sentinel.budget.daily_usd", 50, 0.0001),
			DailyAttempts: r.integer("sentinel.budget.daily_attempts", 200, 1, unbounded),
		},
		Retention: Retention{
			Age:          r.duration("sentinel.retention.days", day, 14, 1, 3650),
			MaxBytes:     int64(r.amount("sentinel.retention.max_gb", 10, 0.001) * gb),
			MinFreeBytes: int64(r.amount("sentinel.retention.min_free_gb", 1, 0) * gb),
		},
	}
}

// inert checks the keys that nothing acts on, and warns of one that is switched on.
func (r *reader) inert() {
	r.noEffect("sentinel.listen", r.text("sentinel.listen", "", address) != "")
	r.noEffect("sentinel.webhook.enabled", r.boolean("sentinel.webhook.enabled", false))
	r.integer("sentinel.webhook.port", 0, 0, 65535)
	r.text("sentinel.webhook.secret", "")
	r.noEffect("sentinel.notifications.enabled", r.boolean("sentinel.notifications.enabled", false))
	r.list("sentinel.notifications.webhook_urls", nil)
	r.integer("external-cache-ttl", 300, 0, unbounded)
	r.integer("external-url-ttl", 86400, 0, unbounded)
	r.aliases(repoAlias)
}
