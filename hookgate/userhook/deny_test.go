package userhook

import (
	"regexp"
	"testing"
)

func FuzzShortcutAgreesWithTheExpression(f *testing.F) {
	for _, pattern := range []string{`rm\s+-rf`, `^rm`, `\bmake\b`, `rmx?`, `rmx*`, `rmx{0}`, `ls|rm`, `rmx(?i)?`, `rmx\Q\E?`, `RM`} {
		for _, text := range []string{"RM -rf", "make", "ma\u212ae", "ls"} {
			f.Add(pattern, text)
		}
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := regexp.Compile("(?i)" + pattern)
		if err != nil || !isASCII(pattern) {
			return
		}
		if got := (Denial{Pattern: pattern, Regex: true}).matches([]string{text}); got != re.MatchString(text) {
			t.Errorf("%q on %q: got %t", pattern, text, got)
		}
	})
}
