package orchestrator

import (
	"slices"
	"testing"
)

func TestTokensInAnAddress(t *testing.T) {
	const token = "0123456789abcdef01234567"
	for address, want := range map[string][]string{
		"https://" + token + "@example.test/a/b":               {token},
		"https://" + token + ":x-oauth-basic@example.test/a/b": {token},
		"https://oauth2:" + token + "@example.test/a/b":        {token},
		"https://someone@example.test/a/b":                     nil,
		"git@example.test:a/b":                                 nil,
	} {
		if got := tokensIn(address); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
