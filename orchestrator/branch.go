package orchestrator

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"sentinel/dispatch/mirror"
)

// A signal's branches are numbered, and each new one gets a number above all
// that have been seen. So only the last can have an open pull request, and any
// sentinel can find it.
func (a *attendance) branch(n int) string {
	if n <= 1 {
		return "sentinel/" + a.sig.ID
	}
	return fmt.Sprintf("sentinel/%s-%d", a.sig.ID, n)
}

// lastBranch returns 0 if there has been none.
func (a *attendance) lastBranch(m *mirror.Mirror) (last int) {
	rests := m.Branches(a.branch(1))
	if rest, ok := strings.CutPrefix(a.sig.Head.Branch, a.branch(1)); ok {
		rests = append(rests, rest)
	}
	for _, rest := range rests {
		if n, err := strconv.Atoi(cmp.Or(rest, "-1")); err == nil && n > -1e6 {
			last = max(last, -n)
		}
	}
	return last
}
