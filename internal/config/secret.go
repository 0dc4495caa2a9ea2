package config

import (
	"strings"

	"github.com/tidwall/gjson"
)

func isSecret(name string) bool { return name == webhookSecret || name == notificationURLs }

// describeAs is describe for the value of a key, which may be one to keep out
// of messages.
func describeAs(name string, value gjson.Result) string {
	if value.Type == gjson.String && (isSecret(name) || hasPassword(value.Str) || isPEM(value.Str)) {
		return "a secret, not shown here"
	}
	return describe(value)
}

func holdsText(value gjson.Result) bool {
	for _, item := range value.ForEach {
		if !unset(item) && word(item) != "" {
			return true
		}
	}
	return false
}

// hasPassword reports whether a URL holds a password, or a token as its user.
func hasPassword(url string) bool {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	user, _, ok := strings.Cut(host, "@")
	return ok && (strings.Contains(user, ":") || strings.HasPrefix(strings.ToLower(scheme), "http"))
}

func isPEM(s string) bool { return strings.Contains(s, "-----BEGIN") }

func notAKey(s string) (clean, advice string) {
	if isPEM(s) {
		return "", "save it in a file outside the repository, and give that file's path"
	}
	return s, ""
}
