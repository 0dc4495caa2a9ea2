package redact

import "strings"

const (
	armour    = "-----"
	keyHeader = "PRIVATE KEY" + armour
	// opensshStart begins every OpenSSH private key, so it identifies none.
	opensshStart = "b3BlbnNzaC1rZXktdjE"
	// maxKey is more than the longest key in use takes as text.
	maxKey = 16 << 10
	// minKeyLine tells a line of a key from a word.
	minKeyLine = 40
)

// keyBody returns the text at s[at:] that could be the body of a private key,
// which may be indented, in a diff, or inside a JSON string.
func keyBody(s string, at int) string {
	rest, _, _ := strings.Cut(s[at:min(at+maxKey, len(s))], armour)
	return rest[:runEnd(rest, 0, "+/=\\:,- \t\r\n")]
}

// privateKey measures the key whose header ends at s[at]. A key may have been
// cut off, and then it ends with its last long line.
func privateKey(s string, at int) (span, bool) {
	if isFooter(s, at) {
		return span{}, false
	}
	body := keyBody(s, at)
	if strings.HasPrefix(strings.TrimLeft(s[at+len(body):], "-"), "END ") {
		return span{at, at + len(body)}, len(body) >= minKeyLine
	}
	end := 0
	for start := 0; start < len(body); {
		stop := runEnd(body, start, "+/=")
		if stop-start >= minKeyLine {
			end = runEnd(body, stop, "+/=\r\n")
		}
		start = stop + 1
	}
	return span{at, at + len(strings.TrimRight(body[:end], "\r\n"))}, end > 0
}

func isFooter(s string, headerEnd int) bool {
	return strings.Contains(s[max(headerEnd-len(armour+"END ENCRYPTED "+keyHeader), 0):headerEnd], armour+"END ")
}

// openKey returns the offset of the line on which a key begins that more text
// could continue, or len(s).
func openKey(s string) int {
	header := strings.LastIndex(s, keyHeader)
	at := header + len(keyHeader)
	if header < 0 || isFooter(s, at) || at+len(keyBody(s, at)) < len(s) {
		return len(s)
	}
	return strings.LastIndexByte(s[:header], '\n') + 1
}
