package mirror

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// skipMark is the paragraph that keeps a push from starting CI.
const skipMark = "\n\n[skip ci]"

// skipWords matches every spelling that GitHub Actions obeys.
var skipWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|(skip-checks):`)
})

// compose returns a commit's message. Its text comes from an issue or an agent,
// and so has no say in whether CI runs.
func compose(text, run string, skipCI bool) string {
	message := skipWords().ReplaceAllString(strings.ReplaceAll(text, "\x00", ""), "($1$2)")
	message = cmp.Or(strings.TrimSpace(message), "Apply an agent's change")
	if skipCI {
		message += skipMark
	}
	if run != "" {
		message += "\n\nSentinel-Run: " + run
	}
	return message
}
