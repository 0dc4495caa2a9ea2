// Package rule compares analysed commands with a policy's entries.
package rule

import (
	"slices"
	"strings"

	"sentinel/hookgate/shell"
)

// Hit says which entry a command falls under.
type Hit struct {
	// Entry is the entry as the policy spells it.
	Entry string
	// Unclear is set when the command only might fall under the entry, because
	// a word that decides it is computed at run time. Ask for it to be spelled out.
	Unclear bool
}

// Match returns the first of the blocked or gated entries that c falls under.
func Match(entries []string, c shell.Command) (Hit, bool) {
	for _, entry := range entries {
		words := strings.Fields(entry)
		if len(words) > 0 && len(words) <= len(c.Args) && slices.Equal(words, c.Args[:len(words)]) {
			return Hit{Entry: entry}, true
		}
	}
	return Hit{}, false
}

// Allowed reports whether the prefixes cover everything that s does.
func Allowed(prefixes []string, s shell.Script) bool {
	for _, c := range s.Commands {
		if _, ok := Match(prefixes, c); !ok {
			return false
		}
	}
	return len(s.Writes) == 0
}
