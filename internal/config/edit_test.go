package config

import "testing"

func TestSet(t *testing.T) {
	for before, want := range map[string]string{
		`{}`:                               `{"sentinel": {"enabled": true}}`,
		` {"z":1.50,"a":"\u00e9"} `:        ` {"sentinel": {"enabled": true},"z":1.50,"a":"\u00e9"} `,
		"\ufeff{\r\n\t\"a\": 1\r\n}\r\n":   "\ufeff{\r\n\t\"sentinel\": {\"enabled\": true},\r\n\t\"a\": 1\r\n}\r\n",
		"\ufeff{\"sentinel\": { }}":        "\ufeff{\"sentinel\": {\"enabled\": true }}",
		`{"sentinel": null}`:               `{"sentinel": {"enabled": true}}`,
		`{"sentinel.enabled": "false"}`:    `{"sentinel.enabled": true}`,
		"{\"sentinel\": {\n  \"x\": 1\n}}": "{\"sentinel\": {\n  \"enabled\": true,\n  \"x\": 1\n}}",

		`{"Sentinel": {"escalation": {"enabled": false}, "Enabled" : false}, "sentinel.enabled": false}`: `{"Sentinel": {"escalation": {"enabled": false}, "Enabled" : true}, "sentinel.enabled": false}`,
	} {
		if got, err := Set(before, "sentinel.enabled", "true"); err != nil || got != want {
			t.Errorf("Set(%q) = %q, %v; want %q", before, got, err, want)
		}
	}
}
