package redact

import (
	"slices"
	"strings"
)

// SecretName reports whether a variable or header with this name is likely to
// hold a credential, rather than the place of one.
func SecretName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r == '_' || r == '-' })
	if len(words) == 0 || slices.Contains([]string{"FILE", "PATH", "DIR", "SOCK"}, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		ends := func(ending string) bool { return strings.HasSuffix(word, ending) }
		return slices.Contains([]string{"PASS", "PAT", "AUTH", "AUTHORIZATION", "DSN"}, word) ||
			slices.ContainsFunc([]string{"TOKEN", "KEY", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS", "WEBHOOK"}, ends)
	})
}
