package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestServiceForms(t *testing.T) {
	for name, test := range map[string]struct {
		shared, local string
		change        func(*Sentinel)
		warning       string
	}{
		"a ladder sets the attempts": {
			shared: `{"sentinel.escalation.ladder": ["mid", {"Harness": "Codex", "model": "gpt-5.1", "_why": "x"}]}`,
			change: func(s *Sentinel) {
				s.Escalation.Ladder, s.Escalation.MaxAttempts = []Rung{{Claude, "mid"}, {Codex, "gpt-5.1"}}, 3
			},
		},
		"a ladder too long": {
			shared: `{"sentinel.escalation.ladder": ["a", "a", "a", "a", "a"]}`, warning: "reaches only 4",
			change: func(s *Sentinel) {
				a := Rung{Claude, "a"}
				s.Escalation.Ladder, s.Escalation.MaxAttempts = []Rung{a, a, a, a, a}, 5
			},
		},
		"attempts beyond the ladder, which the overlay extends": {
			shared: `{"sentinel.escalation": {"ladder": "a", "max_attempts": 4}}`, local: `{"+sentinel.escalation.ladder": [{"model": "b", "harnes": "x"}]}`,
			warning: `"sentinel.escalation.ladder[1].harnes" is not a key; use harness, model`,
			change: func(s *Sentinel) {
				s.Escalation.Ladder, s.Escalation.MaxAttempts = []Rung{{Claude, "a"}, {Claude, "b"}}, 4
			},
		},
		"another maker's model": {
			shared: `{"sentinel.escalation.harness": "gemini"}`, warning: "set sentinel.escalation.model to one of its own",
			change: func(s *Sentinel) { s.Escalation.Harness = Gemini },
		},
		"models with dots, nested and flat": {
			shared: `{"sentinel": {"prices": {"GPT-5": {"input": 1, "output": "2"}, "gpt-5.1": {"input": 3, "cached_input": 0, "output": 4}}}}`,
			local:  `{"sentinel.prices.gpt-5": {"input": 5, "output": 6}, "sentinel.prices.gpt-5.1.output": 7}`,
			change: func(s *Sentinel) { s.Prices = map[string]Price{"gpt-5": {5, 5, 6}, "gpt-5.1": {3, 0, 7}} },
		},
		"the overlay's block hides prices": {
			shared: `{"sentinel.prices": {"a": {"input": 1, "output": 2}}}`, local: `{"sentinel": {}}`, warning: "defaults apply to sentinel.prices.a.input",
		},
		"a secret in the overlay's block": {
			shared: `{"sentinel": {"enabled": true}}`, local: `{"sentinel": {"interval_minutes": 10, "webhook": {"secret": "s"}}}`,
			warning: `dotted name in place of the block, as in "sentinel.webhook.secret"`,
			change:  func(s *Sentinel) { s.Webhook.Secret = "s" },
		},
		"a secret under its dotted name": {
			shared: `{"sentinel": {"webhook": {"enabled": true}}}`, local: `{"sentinel.webhook.secret": "s"}`,
			change: func(s *Sentinel) { s.Webhook.Enabled, s.Webhook.Secret = true, "s" },
		},
		"a committed secret, though hidden": {
			shared: `{"sentinel.webhook.secret": "old"}`, local: `{"sentinel.webhook.secret": "s"}`, warning: "hook-config.json:1:2: sentinel.webhook.secret is a secret",
			change: func(s *Sentinel) { s.Webhook.Secret = "s" },
		},
		"a committed URL": {
			shared: `{"sentinel.notifications.webhook_urls": " https://example.com/x"}`, warning: "is a secret",
			change: func(s *Sentinel) { s.Notifications.URLs = []string{"https://example.com/x"} },
		},
		"blank secrets": {shared: `{"sentinel": {"webhook": {"secret": ""}, "notifications": {"webhook_urls": []}}}`},
		"notifications with no URL": {
			shared: `{"sentinel.notifications.enabled": true}`, warning: "nowhere to go", change: func(s *Sentinel) { s.Notifications.Enabled = true },
		},
		"a sweep's playbook": {
			shared: `{"sentinel.sources.scheduled": {"name": "a", "schedule": "@daily", "task": "t"}}`,
			change: func(s *Sentinel) { s.Scheduled = []Sweep{{"a", "@daily", "general", "t"}} },
		},
		"a fleet lifts the limit, and its files turn TLS on": {
			shared: `{"sentinel": {"max_concurrent_agents": 1000, "fleet": {"address": "[::1]:7233", "ca_file": "/ca"}}}`,
			change: func(s *Sentinel) {
				s.MaxConcurrent, s.Fleet.Address, s.Fleet.CAFile, s.Fleet.TLS = 1000, "[::1]:7233", "/ca", true
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, want := mustLoad(t, test.shared, test.local), Default()
			if test.change != nil {
				test.change(&want.Sentinel)
			}
			expectValues(t, got, want)
			expectOnly(t, got.Warnings, test.warning)
			expectOnly(t, got.Unknown, "")
		})
	}
}

func TestListen(t *testing.T) {
	for value, want := range map[string]string{
		`8080`: "127.0.0.1:8080", `"8080"`: "127.0.0.1:8080", `":8080"`: "127.0.0.1:8080", `0`: "127.0.0.1:0", `""`: "127.0.0.1:0",
		`"0.0.0.0:80"`: "0.0.0.0:80", `"[::1]:80"`: "[::1]:80", `"Off"`: "", `false`: "", `true`: "127.0.0.1:0",
	} {
		if got := mustLoad(t, `{"sentinel.listen": `+value+`}`, "").Sentinel.Listen; got != want {
			t.Errorf("%s gave %q, want %q", value, got, want)
		}
	}
}

func TestRepos(t *testing.T) {
	c := mustLoad(t, `{
		"repo-alias": {"API": "https://example.com/o/api/", "a.b": "../sibling", "idle": "o/idle", "gone": "o/gone"},
		"sentinel.repos": ["Api", {"repo": "a.b", "max_concurrent_agents": "2"}, "o/.github", "git@example.com:o/r.git", "ssh://git@example.com/o/s", "", null]
	}`, `{"repo-alias.a": "o/a", "repo-alias.gone": null}`)
	want := []Repo{
		{"https://example.com/o/api", "api", 0}, {filepath.Join(c.Root, "../sibling"), "a.b", 2},
		{Address: "o/.github"}, {Address: "git@example.com:o/r.git"}, {Address: "ssh://git@example.com/o/s"},
	}
	if !reflect.DeepEqual(c.Sentinel.Repos, want) {
		t.Errorf("got  %+v\nwant %+v", c.Sentinel.Repos, want)
	}
	if address, _ := c.External.Alias("IDLE"); address != "o/idle" || len(c.External.Aliases) != 4 {
		t.Errorf("aliases: %q", c.External.Aliases)
	}
}

func TestPriceOf(t *testing.T) {
	s := mustLoad(t, `{"sentinel.prices.Org/Big-2.5": {"input": 1, "output": 2}}`, "").Sentinel
	if got, ok := s.PriceOf("Org/Big-2.5"); !ok || got != (Price{1, 1, 2}) {
		t.Errorf("got %v, %v", got, ok)
	}
	if _, ok := s.PriceOf("Org/Big-2"); ok {
		t.Error("another model has a price")
	}
}

func TestServiceErrors(t *testing.T) {
	var aliases []string
	for i := range maxRecords + 1 {
		aliases = append(aliases, fmt.Sprintf(`"a%d": "o/r"`, i))
	}
	const sweep = `{"name": "a", "schedule": "@daily", "task": "t"}`
	for members, want := range map[string]string{
		`"escalation.ladder": [{"harness": "codex"}]`:   `:1:37: sentinel.escalation.ladder[0] needs a "model"`,
		`"escalation.ladder": ["a", {"harness": "x"}]`:  `:1:43: sentinel.escalation.ladder[1].harness is "x"`,
		`"escalation.ladder": [{"harness": "command"}]`: "set sentinel.default_agent.command too",
		`"escalation.ladder": [3]`:                      "use a string, or an object",

		`"prices": {"m": 3}`:                          "is no price",
		`"prices": {"m": {"input": 1}}`:               `needs both "input" and "output"`,
		`"prices": {"m": {"inptu": 1}}`:               `"sentinel.prices.m.inptu" is no price`,
		`"prices": {"m": {"input": -1, "output": 1}}`: "use a number, 0 or more",
		`"prices": []`:                                "use an object",

		`"sources.scheduled": ["a"]`:                                 "use an object",
		`"sources.scheduled": [{"name": "a b"}]`:                     "letters, digits",
		`"sources.scheduled": [{"name": "a", "task": "t"}]`:          `needs a "schedule"`,
		`"sources.scheduled": [{"name": "a", "schedule": "@daily"}]`: `needs a "task"`,
		`"sources.scheduled": [` + sweep + `,` + sweep + `]`:         "scheduled[1] needs a name of its own",

		`"repos": ["upstream"]`:                                   "a name that repo-alias gives",
		`"repos": ["--upload-pack=x:y"]`:                          "use a URL",
		`"repos": ["ext::sh"]`:                                    "use a URL",
		`"repos": ["o/r", "O/R"]`:                                 "not listed already",
		`"repos": ["https://me:hunter2@example.com/o/r"]`:         "leave the credential out",
		`"repos": [{"repo": "o/r", "max_concurrent_agents": 11}]`: "use 0 to 10",

		`"listen": "http://localhost:80"`:                       "use a port",
		`"listen": 70000`:                                       "use a port",
		`"webhook.enabled": true`:                               "the webhook needs a secret",
		`"notifications.webhook_urls": ["example.com/hunter2"]`: `starting with "https://"`,
		`"github_app.id": 1`:                                    "set sentinel.github_app.private_key_file too",
		`"github_app.private_key_file": "-----BEGIN hunter2"`:   "give that file's path",
		`"fleet.address": "https://example.com"`:                "with no scheme",
		`"fleet.key_file": "k"`:                                 "set sentinel.fleet.cert_file too",
		`"fleet": {"tls": false, "ca_file": "c"}`:               "sentinel.fleet.tls is off",

		`"fleet.address": "a:1", "max_concurrent_agents": 1001`:                "use 1 to 1000",
		`}, "repo-alias": {` + strings.Join(aliases, ","):                      "more than 1000 aliases",
		`"escalation.ladder": [` + strings.Repeat(`"a",`, maxRecords) + `"a"]`: "more than 1000 items",
	} {
		_, err := Load(repository(t, `{"sentinel": {`+members+`}}`, ""))
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, "hunter2") || strings.Contains(message, "\n") {
			t.Errorf("%.70s: got %v, want only %s", members, err, want)
		}
	}
}

// A teammate's clone has the shared file and not the operator's secret.
func TestRulesLoadWithoutTheSecret(t *testing.T) {
	root := repository(t, `{"tracking_mode": "normal", "sentinel.webhook.enabled": true, "sandbxo": {}}`, "")
	if c, err := LoadRules(root); err != nil || c.People.Tracking != Normal || c.Warnings != nil {
		t.Errorf("got %s, %q, %v", c.People.Tracking, c.Warnings, err)
	}
	if _, err := LoadRules(repository(t, `{"tracking_mode": "strikt"}`, "")); err == nil {
		t.Error("a broken policy loaded")
	}
}
