package metrics

import "github.com/tidwall/gjson"

func hasAgent(card []byte) bool { return gjson.GetBytes(card, "started").Exists() }

func hasOpenPull(card []byte) bool {
	state := gjson.GetBytes(card, "pull_request_state").Str
	return state == "draft" || state == "open"
}
