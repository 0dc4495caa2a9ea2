package hookgate

import (
	"os"
	"strings"
	"unicode"

	"sentinel/internal/redact"
	"sentinel/internal/text"
)

// mask hides secrets in s, and then cuts it to limit bytes. The other order
// would leave the start of a secret that straddles the limit.
func mask(s string, limit int) string {
	const longestSecret = 16 << 10
	var secrets []string
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if redact.SecretName(name) {
			secrets = append(secrets, value)
		}
	}
	return text.Cut(redact.New(secrets...).String(text.Cut(s, limit+longestSecret)), limit)
}

// maskTyped is mask for a command or a prompt, where it also hides any value
// that is named as a secret. In a note that would hide too much of the code quoted.
func maskTyped(s string, limit int) string {
	var b strings.Builder
	for s = mask(s, limit); s != ""; {
		rest := strings.TrimLeftFunc(s, inName)
		done := max(len(s)-len(rest), 1)
		start, end := secretAfter(s[:done], s[done:])
		b.WriteString(s[:done+start])
		if end > start {
			b.WriteString(redact.Mask)
		}
		s = s[done+end:]
	}
	return text.Cut(b.String(), limit)
}

func inName(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// secretAfter returns where in rest the secret that name announces lies, as in
// password=X, "token": "X", --api-key X and -u user:X. The range is empty if there is none.
func secretAfter(name, rest string) (start, end int) {
	login := name == "-u" || name == "--user"
	if !login && !redact.SecretName(name) {
		return 0, 0
	}
	value := strings.TrimLeft(rest, `"'=: `)
	start = len(rest) - len(value)
	between := rest[:start]
	if start == 0 || name[0] != '-' && !strings.ContainsAny(between, "=:") || strings.HasPrefix(value, "$") {
		return 0, 0
	}
	stops := " \t\n;&|\"'`"
	if last := between[start-1:]; last == `"` || last == "'" {
		stops = last + "\n"
	}
	if i := strings.IndexAny(value, stops); i >= 0 {
		value = value[:i]
	}
	end = start + len(value)
	if login {
		_, password, _ := strings.Cut(value, ":")
		start = end - len(password)
	}
	return start, end
}
