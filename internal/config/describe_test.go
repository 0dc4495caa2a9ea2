package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestDescribe(t *testing.T) {
	_, keys, err := Describe(repository(t,
		"{\"reminder_drift_threshold\": \"0\",\n\"sentinel.repos\": [\"o/r\"], \"repo-alias.x\": \"https://token@example.com/r\"}",
		`{"+gated_git_commands": "a", "sentinel.webhook.secret": "s", "sentinel.notifications.webhook_urls": "http://a"}`))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"reminder_drift_threshold":                 "0 [" + File + ":1:2]",
		"agent_overrides.reminder_drift_threshold": "0 [derived]",
		"auto_steal_stale_locks":                   "false [default]",
		"sandbox.env":                              "[] [default]",
		"gated_git_commands":                       `["git commit","a"] [default ` + LocalFile + ":1:2]",
		"sentinel.repos":                           `[{"max_concurrent_agents":0,"repo":"o/r"}] [` + File + ":2:1]",
		"repo-alias":                               `"[REDACTED]" [` + File + ":2:28]",
		webhookSecret:                              `"[REDACTED]" [` + LocalFile + ":1:30]",
		notificationURLs:                           `["[REDACTED]"] [` + LocalFile + ":1:62]",
	} {
		chosen, err := Select(keys, name)
		if err != nil || len(chosen) != 1 {
			t.Fatalf("%s selects %d keys, %v", name, len(chosen), err)
		}
		if got := fmt.Sprintf("%s %s", chosen[0].Masked().Value, chosen[0].Origins); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

// What show prints, set takes, for every key.
func TestDescribedValuesCanBeSet(t *testing.T) {
	root := repository(t, everyKey(t), "")
	want, keys, err := Describe(root)
	if err != nil {
		t.Fatal(err)
	}
	var changes []Change
	for _, key := range keys {
		changes = append(changes, Change{Key: key.Name, Value: gjson.ParseBytes(key.Value).String()})
	}
	content, err := Edit(repository(t, "", ""), LocalFile, changes...)
	if err != nil {
		t.Fatal(err)
	}
	// An alias is shown as its address.
	want.Sentinel.Repos[0].Alias = ""
	expectValues(t, mustLoad(t, "", content), want)
}

func TestSchema(t *testing.T) {
	schema := gjson.ParseBytes(Schema())
	at := func(name string) gjson.Result {
		path := "properties." + strings.ReplaceAll(name, ".", ".properties.")
		return schema.Get(strings.Replace(path, "properties.*", "additionalProperties", 1))
	}
	for _, name := range keyNames() {
		if !at(name).Get("type").Exists() && !at(name).Get("anyOf").Exists() {
			t.Errorf("the schema lacks %s", name)
		}
	}
	for name, want := range map[string]string{
		"sentinel.max_concurrent_agents": `{"type":"integer","minimum":1,"maximum":1000,"default":3}`,
		"tracking_mode":                  `{"type":"string","enum":["strict","normal","relaxed"],"default":"strict"}`,
		"repo-alias":                     `{"type":"object","additionalProperties":{"type":"string"}}`,
		"sentinel.prices.*.output":       `{"type":"number","minimum":0,"default":0}`,
	} {
		if got := at(name).Raw; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if got := at("sentinel.repos").Get("items.anyOf.1.properties.repo.type").Str; got != "string" {
		t.Errorf("sentinel.repos is %s", at("sentinel.repos"))
	}
}
