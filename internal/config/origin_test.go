package config

import "testing"

func TestOrigin(t *testing.T) {
	root := repository(t, "{\"sandbox\": {\"env\": [\n  \"A\",\n  \"B\"]},\n\"tracking_mode\": \"normal\"}", `{"+sandbox.env": "C", "tracking_mode": "strict"}`)
	for ask, want := range map[[2]string]string{
		{"sandbox.env", "B"}:   File + ":3:3",
		{"sandbox.env", "C"}:   LocalFile + ":1:2",
		{"sandbox.env", "D"}:   "",
		{"tracking_mode", ""}:  LocalFile + ":1:23",
		{"tracker_remote", ""}: "",
	} {
		if got := Origin(root, ask[0], ask[1]); got != want {
			t.Errorf("%q: got %q, want %q", ask, got, want)
		}
	}
}
