// Package redact masks secrets in text: those it was told of, and anything
// shaped like a common token. It does not know where secrets come from or where
// the text goes. The gate imports it, so it compiles no pattern.
package redact

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[REDACTED]"

const (
	// minSecret keeps a placeholder such as "x" from masking ordinary words.
	minSecret = 6
	// minLine is the shortest line of a longer secret that is masked by itself.
	minLine = 20
)

// Redactor masks secrets. It is safe for concurrent use. A nil one knows no
// secret, and still masks token shapes.
type Redactor struct {
	forms []string
}

// New returns a Redactor for the secrets, as given and in their common
// encodings. It ignores those shorter than six bytes.
func New(secrets ...string) *Redactor {
	var forms []string
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); len(secret) >= minSecret {
			forms = append(forms, spellings(secret)...)
		}
	}
	slices.Sort(forms)
	return &Redactor{forms: slices.Compact(forms)}
}

// String returns s with every secret masked.
func (r *Redactor) String(s string) string {
	return mask(s, r.spans(s), 0, len(s))
}

// Holds reports whether b contains a known secret. Token shapes do not count,
// because test fixtures are full of them.
func (r *Redactor) Holds(b []byte) bool {
	return slices.ContainsFunc(r.known(), func(form string) bool { return bytes.Contains(b, []byte(form)) })
}

func (r *Redactor) known() []string {
	if r == nil {
		return nil
	}
	return r.forms
}

func spellings(secret string) []string {
	quoted, _ := json.Marshal(secret) // a string always marshals
	forms := []string{secret, string(quoted[1 : len(quoted)-1]), queryEscape(secret), hex.EncodeToString([]byte(secret))}
	// Inside longer data, base64 spells a secret in one of three ways. The
	// characters at either end also depend on its neighbours, and are left out.
	for shift := range 3 {
		data := append(make([]byte, shift), secret...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, encoding.EncodeToString(data)[(shift*8+5)/6:len(data)*8/6])
		}
	}
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minLine && !strings.HasPrefix(line, armour) && !strings.HasPrefix(line, opensshStart) {
			forms = append(forms, line)
		}
	}
	return forms
}

// queryEscape is url.QueryEscape, whose package would slow the gate's start.
func queryEscape(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		switch {
		case alphanumeric(c) || strings.IndexByte("-_.~", c) >= 0:
			b.WriteByte(c)
		case c == ' ':
			b.WriteByte('+')
		default:
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

// span is the byte range of a secret.
type span struct{ start, end int }

// spans returns the secrets in s in order, with those that overlap joined, so
// that masking one never leaves part of another.
func (r *Redactor) spans(s string) []span {
	found := shapes(s)
	for _, form := range r.known() {
		for start := range occurrences(s, form) {
			found = append(found, span{start, start + len(form)})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := found[:0]
	for _, next := range found {
		if last := len(joined) - 1; last >= 0 && next.start <= joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// mask returns s[from:to] with the spans masked. A span that starts before from
// has had its Mask already.
func mask(s string, spans []span, from, to int) string {
	if len(spans) == 0 {
		return s[from:to]
	}
	var b strings.Builder
	for _, secret := range spans {
		if secret.end <= from || secret.start >= to {
			continue
		}
		if secret.start >= from {
			b.WriteString(s[from:secret.start])
			b.WriteString(Mask)
		}
		from = min(secret.end, to)
	}
	b.WriteString(s[from:to])
	return b.String()
}
