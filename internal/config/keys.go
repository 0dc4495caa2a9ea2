package config

import "time"

// This file and keys_sentinel.go are the table of keys: each one's name,
// default and range, once.

const (
	agentOverrides = "agent_overrides"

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
	c.External = External{
		Aliases:  r.aliases(),
		CacheTTL: r.duration("external-cache-ttl", time.Second, 300, 0, unbounded),
		URLTTL:   r.duration("external-url-ttl", time.Second, 86400, 0, unbounded),
	}
	c.Sentinel = r.sentinel(c.External)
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
