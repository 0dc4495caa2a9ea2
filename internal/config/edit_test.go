package config

import (
	"strings"
	"testing"
)

func TestSet(t *testing.T) {
	for before, want := range map[string]string{
		`{}`:                               `{"sentinel": {"enabled": true}}`,
		` {"z":1.50,"a":"\u00e9"} `:        ` {"sentinel": {"enabled": true}, "z":1.50,"a":"\u00e9"} `,
		"\ufeff{\r\n\t\"a\": 1\r\n}\r\n":   "\ufeff{\r\n\t\"sentinel\": {\r\n\t\t\"enabled\": true\r\n\t},\r\n\t\"a\": 1\r\n}\r\n",
		"\ufeff{\"sentinel\": { }}":        "\ufeff{\"sentinel\": { \"enabled\": true }}",
		`{"sentinel": null}`:               `{"sentinel": {"enabled": true}}`,
		`{"sentinel.enabled": "false"}`:    `{"sentinel.enabled": true}`,
		"{\"sentinel\": {\n  \"x\": 1\n}}": "{\"sentinel\": {\n  \"enabled\": true,\n  \"x\": 1\n}}",

		`{"Sentinel": {"escalation": {"enabled": false}, "Enabled" : false}, "sentinel.enabled": false}`: `{"Sentinel": {"escalation": {"enabled": false}, "Enabled" : true}, "sentinel.enabled": false}`,
	} {
		got, err := Edit(repository(t, before, ""), File, Change{Key: "sentinel.enabled", Value: "true"})
		if err != nil || got != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}

func TestEdit(t *testing.T) {
	set := func(key, value string) Change { return Change{Key: key, Value: value} }
	for name, test := range map[string]struct {
		shared, local, file string
		change              Change
		// want is the new content, or else a part of the error.
		want string
	}{
		"a first file":                   {"", "", File, set("Tracking_Mode", "normal"), "{\n  \"tracking_mode\": \"normal\"\n}\n"},
		"the overlay gets a dotted name": {`{}`, `{}`, LocalFile, set("sentinel.enabled", "yes"), `{"sentinel.enabled": true}`},
		"or uses its own block":          {`{}`, `{"sentinel": {}}`, LocalFile, set("sentinel.enabled", "0"), `{"sentinel": {"enabled": false}}`},
		"a number as text":               {`{}`, "", File, set("tracker_remote", "12"), `{"tracker_remote": "12"}`},
		"a port":                         {`{}`, "", File, set("sentinel.listen", "80"), `{"sentinel": {"listen": 80}}`},
		"one item":                       {`{}`, "", File, set("sandbox.read", `a && "b"`), `{"sandbox": {"read": ["a && \"b\""]}}`},
		"a shell test":                   {`{}`, "", File, set("gated_git_commands", "[ -f x ]"), `{"gated_git_commands": ["[ -f x ]"]}`},
		"no items":                       {`{}`, "", File, set("gated_git_commands", ""), `{"gated_git_commands": []}`},
		"one object":                     {`{}`, "", File, set("sentinel.repos", `{"repo": "a/b"}`), `{"sentinel": {"repos": [{"repo": "a/b"}]}}`},
		"an alias with a dot":            {`{"repo-alias": {"a": "x/y"}}`, "", File, set("repo-alias.a.b", "o/r"), `{"repo-alias": {"a.b": "o/r", "a": "x/y"}}`},
		"one of two problems mended":     {`{"tracking_mode": 1, "tracker_remote": 2}`, "", File, set("tracking_mode", "normal"), `{"tracking_mode": "normal", "tracker_remote": 2}`},

		"removing the first": {"{\n  \"a\": 1,\n  \"b\": 2\n}", "", File, Change{Key: "a", Remove: true}, "{\n  \"b\": 2\n}"},
		"removing the last":  {"{\n  \"a\": 1,\n  \"b\": 2\n}", "", File, Change{Key: "b", Remove: true}, "{\n  \"a\": 1\n}"},
		"removing a block":   {`{"a": 1, "sandbox": {"env": []}, "+sandbox.read": "x"}`, "", File, Change{Key: "sandbox", Remove: true}, `{"a": 1}`},
		"removing nothing":   {`{}`, "", File, Change{Key: "sandbox", Remove: true}, "does not set"},

		"out of range":          {`{}`, "", File, set("sentinel.max_concurrent_agents", "40"), "is 40; use 1 to 10"},
		"though hidden here":    {`{}`, `{"sentinel": {}}`, File, set("sentinel.max_concurrent_agents", "40"), "is 40; use 1 to 10"},
		"not a number":          {`{}`, "", File, set("watchdog.max_nudges", "1}"), "use a whole number"},
		"quotes lost":           {`{}`, "", File, set("sandbox.env", "[A,B]"), "not valid JSON"},
		"a command line":        {`{}`, "", File, set("sentinel.default_agent.command", "a b"), "a list of the program"},
		"a misspelled key":      {`{}`, "", File, set("sentinel.enabeld", "true"), "did you mean sentinel.enabled?"},
		"a block":               {`{}`, "", File, set("sentinel", "{}"), "is a block"},
		"a committed secret":    {`{}`, "", File, set("sentinel.webhook.secret", "s"), "add --local"},
		"broken JSON":           {`{`, "", File, set("sentinel.enabled", "true"), "invalid JSON"},
		"a file past the limit": {`{}`, "", File, set("tracker_remote", strings.Repeat("a", maxFileBytes)), "would be larger"},
	} {
		got, err := Edit(repository(t, test.shared, test.local), test.file, test.change)
		if got != test.want && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}

func TestKeysThatNeedEachOtherAreSetTogether(t *testing.T) {
	const before = `{"sentinel": {"prices": {"gpt-5": {"input": 1, "output": 2}}}}`
	root := repository(t, before, "")
	input, output := Change{Key: "sentinel.prices.gpt-5.1.input", Value: "3"}, Change{Key: "sentinel.prices.gpt-5.1.output", Value: "4"}
	if got, err := Edit(root, File, input); err == nil {
		t.Errorf("half a price gave %s", got)
	}
	got, err := Edit(root, File, input, output)
	if want := strings.Replace(before, `"gpt-5"`, `"gpt-5.1": {"output": 4, "input": 3}, "gpt-5"`, 1); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
