package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestForms(t *testing.T) {
	for name, test := range map[string]struct {
		shared, local string
		change        func(*Config)
		// warning and unknown are parts of the only such message; "" means none.
		warning, unknown string
	}{
		"quoted numbers and booleans": {
			shared: `{"reminder_drift_threshold": "0", "auto_steal_stale_locks": "false", "watchdog": {"enabled": "False", "max_nudges": 2.0}}`,
			change: func(c *Config) {
				c.People.DriftThreshold, c.Agents.DriftThreshold, c.Watchdog.Enabled, c.Watchdog.MaxNudges = 0, 0, false, 2
			},
		},
		"stealing switched on":  {shared: `{"auto_steal_stale_locks": true}`, change: func(c *Config) { c.Claims.StealAfter = 1 }},
		"stealing with a count": {shared: `{"auto_steal_stale_locks": "3"}`, change: func(c *Config) { c.Claims.StealAfter = 3 }},
		"placeholder and null":  {shared: `{"tracker_remote": "(text)", "sandbox": null, "sentinel": {"max_concurrent_agents": null}}`},
		"other words": {
			shared: `{"signing_enforcement": "enforced", "comment_discipline": "relaxed", "kickoff_verification": "none"}`,
			change: func(c *Config) { c.Signing.Enforcement = Enforce },
		},
		"signing disabled": {shared: `{"signing_enforcement": "disabled"}`, change: func(c *Config) { c.Signing.Enforcement = SigningOff }},
		"letter case": {
			shared: `{"Tracking_Mode": " Normal", "Sandbox": {"Command": "None"}}`,
			change: func(c *Config) { c.People.Tracking, c.Sandbox.Command = Normal, NoSandbox },
		},
		"flat key alone": {shared: `{"sentinel.enabled": true}`, change: func(c *Config) { c.Sentinel.Enabled = true }},
		"flat key under a nested null": {
			shared: `{"sentinel": {"enabled": null}, "sentinel.enabled": true}`, change: func(c *Config) { c.Sentinel.Enabled = true },
		},
		"nested beats flat": {
			shared:  "{\"sentinel\": {\"escalation\": {\"enabled\": true}},\n \"sentinel.escalation.enabled\": false}",
			warning: `hook-config.json:2:2: the flat key "sentinel.escalation.enabled" contradicts`,
		},
		"flat agrees with nested": {shared: `{"sentinel.enabled": "false", "sentinel": {"enabled": false}}`},
		"repeated key":            {shared: `{"tracking_mode": "normal", "tracking_mode": "strict"}`, warning: "the later value wins"},
		"unknown block":           {shared: `{"agent": {"provider": "x"}}`, unknown: `hook-config.json:1:2: unknown key "agent"`},
		"misspelled key": {
			shared: `{"sentinel": {"max_concurent_agents": 1}}`, warning: "did you mean sentinel.max_concurrent_agents?",
		},
		"misspelled block": {shared: `{"agentOverrides": {}}`, warning: "did you mean agent_overrides?"},
		"swapped letters":  {shared: `{"sandbxo": {}}`, warning: "did you mean sandbox?"},
		"misplaced key": {
			shared: `{"agent_test_commands": ["x"]}`, warning: "did you mean agent_overrides.agent_test_commands?",
		},
		"lists as strings": {
			shared: `{"kickoff.allowed_tools": "[\"A\", \"B\"]", "agent_overrides": {"agent_test_commands": "[ -f x ]"}}`,
			change: func(c *Config) { c.Kickoff.AllowedTools, c.Commands.Test = []string{"A", "B"}, []string{"[ -f x ]"} },
		},
		"repeated labels and logins": {
			shared: `{"sentinel.sources.github_labels.labels": ["A\u00a0fix ", "a fix", ""], "sentinel.trust.users": ["@Ann", "ann"]}`,
			change: func(c *Config) { c.Sentinel.Labels.Labels, c.Sentinel.Trust.Users = []string{"A fix"}, []string{"Ann"} },
		},
		"interval": {shared: `{"sentinel.interval_minutes": 2}`, change: func(c *Config) { c.Sentinel.Schedule = "@every 2m" }},
		"interval and schedule": {
			shared: `{"sentinel": {"interval_minutes": 2, "schedule": "0 0 29 2 *"}}`,
			change: func(c *Config) { c.Sentinel.Schedule = "0 0 29 2 *" }, warning: "sentinel.schedule replaces",
		},
		"escalation keeps the harness": {
			shared: `{"sentinel.default_agent": {"harness": "command", "command": ["a"]}}`,
			change: func(c *Config) {
				c.Sentinel.Agent.Harness, c.Sentinel.Escalation.Harness, c.Sentinel.Agent.Command = Command, Command, []string{"a"}
			},
		},
		"unused command": {
			shared: `{"sentinel.default_agent.command": ["a"]}`,
			change: func(c *Config) { c.Sentinel.Agent.Command = []string{"a"} }, warning: "is not used",
		},
		"attempt above the day": {
			shared: `{"sentinel.budget.daily_usd": 2}`, change: func(c *Config) { c.Sentinel.Budget.DailyUSD = 2 }, warning: "attempt_usd (10) is more",
		},
		"blocked for people only": {
			shared: `{"blocked_git_commands": ["terraform apply"]}`,
			change: func(c *Config) { c.People.Blocked = []string{"terraform apply"} }, warning: "for people only",
		},

		"overlay replaces a key": {
			shared: `{"tracking_mode": "normal", "tracker_remote": "up", "gated_git_commands": ["a"]}`,
			local:  `{"tracking_mode": "relaxed", "gated_git_commands": []}`,
			change: func(c *Config) { c.People.Tracking, c.Claims.Remote, c.People.Gated = Relaxed, "up", nil },
		},
		"overlay replaces a whole block": {
			shared: `{"sentinel": {"max_concurrent_agents": 7}, "sentinel.escalation.enabled": false}`, local: `{"sentinel": {"enabled": true}}`,
			change: func(c *Config) { c.Sentinel.Enabled = true }, warning: "defaults apply to sentinel.max_concurrent_agents, sentinel.escalation.enabled",
		},
		"overlay changes one nested key": {
			shared: `{"watchdog": {"max_nudges": 1, "staleness_secs": 9}}`, local: `{"watchdog.max_nudges": 2}`,
			change: func(c *Config) { c.Watchdog.MaxNudges, c.Watchdog.Staleness = 2, 9*time.Second },
		},
		"overlay unsets": {shared: `{"sandbox": {"command": "none"}}`, local: `{"sandbox": null}`},
		"overlay with a placeholder": {
			shared: `{"tracker_remote": "up"}`, local: `{"tracker_remote": "(text)"}`, change: func(c *Config) { c.Claims.Remote = "up" },
		},
		"overlay appends to a list": {
			shared: `{"gated_git_commands": ["a"], "+gated_git_commands": ["b"]}`, local: `{"+gated_git_commands": ["c"]}`,
			change: func(c *Config) { c.People.Gated = []string{"a", "b", "c"} },
		},
		"overlay appends to a default": {
			local: `{"+gated_git_commands": ["c"]}`, change: func(c *Config) { c.People.Gated = []string{"git commit", "c"} },
		},
		"overlay appends inside a block": {
			shared: `{"sandbox": {"env": ["A"]}}`, local: `{"sandbox": {"+env": ["B"]}}`,
			change: func(c *Config) { c.Sandbox.Env = []string{"A", "B"} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, want := mustLoad(t, test.shared, test.local), Default()
			if test.change != nil {
				test.change(&want)
			}
			expectValues(t, got, want)
			expectOnly(t, got.Warnings, test.warning)
			expectOnly(t, got.Unknown, test.unknown)
		})
	}
}

func expectOnly(t *testing.T, messages []string, part string) {
	t.Helper()
	if len(messages) != min(len(part), 1) || part != "" && !strings.Contains(messages[0], part) {
		t.Errorf("got %q, want %q", messages, part)
	}
}

func TestRanges(t *testing.T) {
	for name, limits := range map[string][2]int{
		"interval_minutes": {1, 1440}, "max_concurrent_agents": {1, 10}, "default_agent.timeout_minutes": {5, 480},
		"escalation.cooldown_minutes": {5, 1440}, "escalation.max_attempts": {1, 5},
	} {
		least, most := limits[0], limits[1]
		for _, n := range []int{least - 1, least, most, most + 1} {
			_, err := Load(repository(t, fmt.Sprintf(`{"sentinel.%s": %d}`, name, n), ""))
			want := "<nil>"
			if n < least || n > most {
				want = fmt.Sprintf("%s:1:2: sentinel.%s is %d; use %d to %d", File, name, n, least, most)
			}
			if fmt.Sprint(err) != want {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for content, want := range map[string]string{
		"{\n  \"é\": tru }":                      ":2:11: invalid JSON",
		"{\r\n  \"a\": 1,\r\n}":                  ":3:1: invalid JSON: '}' follows a comma; remove the comma at 2:9",
		"{\n  \"a\": 1\n  \"b\": 2}":             ":3:3: invalid JSON: a comma is missing",
		"{\n  // why\n}":                         ":2:3: invalid JSON: JSON has no comments",
		"\ufeff{“a”: 1}":                         ":1:2: invalid JSON: “ is no JSON quote",
		"{\"a\": [1\n\n":                         ":1:9: invalid JSON: the file ends too soon",
		`{"a": "C:\dir"}`:                        `:1:11: invalid JSON: unknown escape`,
		"```json\n{}\n```":                       ":1:1: invalid JSON: a Markdown fence",
		`{"a": strict}`:                          ":1:7: invalid JSON: this is no number",
		"{} {}":                                  ":1:4: invalid JSON",
		" \n":                                    ":1:1: the file is empty",
		"\n[]":                                   ":2:1: the file holds a list",
		strings.Repeat("[", 100_000):             "invalid JSON",
		strings.Repeat(" ", maxFileBytes) + "{}": ": larger than 1024 KiB",

		`{"tracking_mode": "strikt"}`:          `tracking_mode is "strikt"; use "strict", "normal" or "relaxed"`,
		`{"sentinel": true}`:                   "sentinel is true; use an object",
		`{"sentinel": {"enabled": "maybe"}}`:   `:1:15: sentinel.enabled is "maybe"; use true or false`,
		`{"watchdog.max_nudges": 1.5}`:         "use a whole number, 0 or more",
		`{"sentinel.budget.daily_usd": "NaN"}`: "use a number",
		`{"sentinel.budget.attempt_usd": 0}`:   "use a number, 0.0001 or more",
		`{"auto_steal_stale_locks": -1}`:       "use true, false, or a number",
		`{"blocked_git_commands": ["a", 1]}`:   "blocked_git_commands holds 1; use only strings",
		`{"blocked_git_commands": {}}`:         "use a list of strings",
		`{"+tracking_mode": ["a"]}`:            "remove the +",
		`{"tracker_remote": "--mirror"}`:       `does not start with "-"`,
		"{\"tracker_remote\": \"caf\xe9\"}":    "save the file as UTF-8",
		`{"sandbox.env": ["A=1"]}`:             "one variable's name",
		`{"repo-alias": {"a": 1}}`:             "repo-alias.a is not a string",
		`{"sentinel.listen": "host"}`:          "a host and a port",
		`{"sentinel.webhook.secret": 12345}`:   "sentinel.webhook.secret is not a string",

		`{"sentinel.schedule": "TZ=UTC"}`:                     "five cron fields",
		`{"sentinel.schedule": "* * * * * *"}`:                "five cron fields",
		`{"sentinel.schedule": "@every -1s"}`:                 "five cron fields",
		`{"sentinel.schedule": "0 0 30 2 *"}`:                 "never comes",
		`{"sentinel.sources.github_labels.labels": ["a,b"]}`:  "a comma",
		`{"sentinel.verification.test_paths": ["[a"]}`:        "use a glob",
		`{"sentinel.escalation.harness": "codx"}`:             `"codex", "gemini"`,
		`{"sentinel.default_agent.harness": "command"}`:       "set sentinel.default_agent.command too",
		`{"sentinel.default_agent.command": "./agent --yes"}`: "a list of the program and its arguments",
	} {
		_, err := Load(repository(t, "{}", content))
		if err == nil || !strings.HasPrefix(err.Error(), LocalFile+":") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", content, err, want)
		}
	}
}

func TestAllProblemsAreReportedUpToALimit(t *testing.T) {
	for items, want := range map[int]int{2: 3, 1000: maxMessages} {
		_, err := Load(repository(t, `{"tracking_mode": 1}`, `{"sandbox.env": [`+strings.Repeat("1,", items)+`"A"]}`))
		if got := strings.Count(fmt.Sprint(err), "\n") + 1; got != want {
			t.Errorf("got %d lines, want %d: %v", got, want, err)
		}
	}
}
