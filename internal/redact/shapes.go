package redact

import (
	"iter"
	"strings"
)

// tokens are credentials that their issuers mark with a prefix. Each goes on
// for at least `least` letters, digits and characters of `also`.
var tokens = [...]struct {
	prefix, also string
	least        int
}{
	{"ghp_", "", 20}, {"gho_", "", 20}, {"ghu_", "", 20}, {"ghs_", "_-", 20}, {"ghr_", "", 20},
	{"github_pat_", "_", 20},
	{"glpat-", "_-", 20},
	{"sk-ant-", "_-", 12}, {"sk-proj-", "_-", 20}, {"sk-svcacct-", "_-", 20}, {"sk-or-", "-", 32}, {"sk-", "", 32},
	{"sk_live_", "", 16}, {"rk_live_", "", 16},
	{"AIza", "_-", 35}, {"ya29.", "_-", 20},
	{"AKIA", "", 16}, {"ASIA", "", 16},
	{"xoxb-", "-", 10}, {"xoxp-", "-", 10}, {"xapp-", "-", 20},
	{"hooks.slack.com/services/", "/", 20},
	{"npm_", "", 36}, {"pypi-AgE", "_-", 40}, {"hf_", "", 34},
}

// cues are what stands before a secret that has no shape of its own.
var cues = [...]string{
	"Bearer ", "bearer ", ": Basic ", ": basic ", "uthorization: token ", "x-api-key: ", "X-Api-Key: ",
	"TOKEN=", "SECRET=", "PASSWORD=", "API_KEY=", "SECRET_KEY=", "ACCESS_KEY=", "_authToken=", "access_token=",
	"--password=", "--token=",
}

// shapes finds what looks like a secret. No span takes in a quote, so the
// JSON or the command around a secret keeps its shape.
func shapes(s string) []span {
	var found []span
	// scan asks measure about each occurrence of marker that lies beyond the
	// text already measured, which keeps the work linear.
	scan := func(marker string, measure func(start, after int) (secret span, ok bool)) {
		measured := 0
		for start := range occurrences(s, marker) {
			if start < measured {
				continue
			}
			secret, ok := measure(start, start+len(marker))
			if measured = secret.end; ok {
				found = append(found, secret)
			}
		}
	}
	for _, token := range &tokens {
		scan(token.prefix, func(start, after int) (span, bool) {
			if !startsWord(s, start) {
				return span{}, false
			}
			end := runEnd(s, after, token.also)
			return span{start, end}, end-after >= token.least
		})
	}
	for _, cue := range &cues {
		scan(cue, func(_, after int) (span, bool) { return cuedValue(s, after, strings.HasSuffix(cue, "=")) })
	}
	scan("eyJ", func(start, _ int) (span, bool) { return webToken(s, start) })
	scan("://", func(_, after int) (span, bool) { return urlPassword(s, after) })
	scan(keyHeader, func(_, after int) (span, bool) { return privateKey(s, after) })
	return found
}

func cuedValue(s string, at int, assigned bool) (span, bool) {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if assigned && strings.HasPrefix(s[at:], quote) {
			at += len(quote)
		}
	}
	// A reference such as $TOKEN gives nothing away.
	if strings.HasPrefix(s[at:], "$") {
		return span{}, false
	}
	end := runEnd(s, at, "_-.~+/=!@#$%^*")
	// "Bearer authentication" is prose.
	return span{at, end}, end-at >= 8 && (assigned || end-at >= 16 || strings.ContainsAny(s[at:end], "0123456789="))
}

// webToken measures a JSON Web Token: three parts, of which two are JSON.
func webToken(s string, start int) (span, bool) {
	end := runEnd(s, start, "_-.")
	token := strings.TrimRight(s[start:end], ".")
	return span{start, start + len(token)}, strings.Count(token, ".") >= 2 && strings.Contains(token, ".eyJ")
}

// urlPassword also takes a user name that is too long for a person's, since git
// hosts accept a token there.
func urlPassword(s string, at int) (span, bool) {
	const shortestToken = 20
	authority := s[at:runEnd(s, at, "_-.~%!$&*+=:@")]
	colon, host := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if user := strings.IndexAny(authority, ":@$"); user >= shortestToken && user <= host {
		return span{at, at + host}, true
	}
	if colon < 0 || host <= colon+1 || authority[colon+1] == '$' {
		return span{}, false
	}
	return span{at + colon + 1, at + host}, true
}

// startsWord also holds after an escape, such as `\n`, "%3D" or a colour code,
// whose last character is a letter or a digit.
func startsWord(s string, at int) bool {
	before := s[max(at-12, 0):at]
	n := len(before)
	return n == 0 || !alphanumeric(before[n-1]) || n >= 2 && before[n-2] == '\\' || n >= 3 && before[n-3] == '%' ||
		before[n-1] == 'm' && strings.HasSuffix(strings.TrimRight(before[:n-1], "0123456789;"), "[")
}

// runEnd returns the end of the run of letters, digits and characters of also.
func runEnd(s string, at int, also string) int {
	for at < len(s) && (alphanumeric(s[at]) || strings.IndexByte(also, s[at]) >= 0) {
		at++
	}
	return at
}

func alphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// occurrences yields each offset of marker in s, overlapping ones too.
func occurrences(s, marker string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			next := strings.Index(s[at:], marker)
			if at += next; next < 0 || !yield(at) {
				return
			}
		}
	}
}
