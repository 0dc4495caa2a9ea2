package fleet

import (
	"encoding/json"
	"net/url"
	"strings"

	"sentinel/hookgate/grant"
	"sentinel/internal/redact"
)

// serverSecrets returns what the MCP servers defined in root are given that may
// be a credential: an agent can read it, and so print it into a report.
func serverSecrets(root string) ([]string, error) {
	servers, _, err := grant.List{"mcp__*"}.Servers(root)
	var secrets []string
	for _, definition := range servers {
		var given struct{ Env, Headers map[string]string }
		_ = json.Unmarshal(definition, &given) // a value that is no string is no credential
		for _, values := range []map[string]string{given.Env, given.Headers} {
			for name, value := range values {
				if secret := credential(name, value); secret != "" {
					secrets = append(secrets, secret)
				}
			}
		}
	}
	return secrets, err
}

// credential returns the secret part of a named value, if it seems to have one.
func credential(name, value string) string {
	const shortest = 12 // tells a real one from a placeholder such as "postgres"
	if u, err := url.Parse(value); err == nil && u.User != nil {
		value, _ = u.User.Password()
		name = "PASSWORD"
	}
	value = value[strings.LastIndexByte(value, ' ')+1:] // after "Bearer"
	if len(value) < shortest || strings.HasPrefix(value, "${") || !redact.SecretName(name) {
		return ""
	}
	return value
}
