package orchestrator

import (
	"net/url"
	"slices"
	"strings"

	"sentinel/hookgate"
	"sentinel/internal/redact"
)

// tokensIn returns the tokens in the login of a remote's address.
func tokensIn(address string) []string {
	const shortest = 20 // tells a token from the name of an account
	u, err := url.Parse(address)
	if err != nil || u.User == nil {
		return nil
	}
	password, _ := u.User.Password()
	return slices.DeleteFunc([]string{u.User.Username(), password}, func(s string) bool { return len(s) < shortest })
}

// withholdCredentials returns a policy that an agent may read, and the names of
// the hooks' variables that it lacks. Hooks also come from the operator's home
// folder, where people do keep tokens.
func withholdCredentials(policy hookgate.Policy, secrets *redact.Redactor) (_ hookgate.Policy, withheld []string) {
	policy.Hooks.Groups = slices.Clone(policy.Hooks.Groups)
	for i := range policy.Hooks.Groups {
		hooks := slices.Clone(policy.Hooks.Groups[i].Hooks)
		for j := range hooks {
			hooks[j].Env = slices.DeleteFunc(slices.Clone(hooks[j].Env), func(pair string) bool {
				name, value, _ := strings.Cut(pair, "=")
				secret := redact.SecretName(name) || secrets.String(value) != value
				if secret && !slices.Contains(withheld, name) {
					withheld = append(withheld, name)
				}
				return secret
			})
		}
		policy.Hooks.Groups[i].Hooks = hooks
	}
	return policy, withheld
}
