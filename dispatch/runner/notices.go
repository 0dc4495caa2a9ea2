package runner

import (
	"fmt"
	"slices"
	"sync"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

// Denials and notes come from inside the sandbox, and each becomes an event in
// the ledger, so they are capped.
const (
	maxNoticesOfAKind = 100
	maxSubjectBytes   = 500
	maxNoticeBytes    = 2 << 10
)

type notices struct {
	changed func()

	mu     sync.Mutex
	number int
	counts map[verdict.NoticeKind]int
	noted  []string
}

// notify shows a notice, stores it and wakes the daemon.
func (r *run) notify(n verdict.Notice) {
	all := &r.notices
	all.mu.Lock()
	defer all.mu.Unlock()
	all.counts[n.Kind]++
	switch count := all.counts[n.Kind]; {
	case count > maxNoticesOfAKind+1:
		return
	case count > maxNoticesOfAKind:
		n = verdict.Notice{Kind: verdict.Warned, Text: fmt.Sprintf("over %d %q notices; the rest are dropped", maxNoticesOfAKind, n.Kind)}
	}
	all.number++
	n.Number = all.number
	n.Subject = text.Cut(text.Line(r.console.Clean(n.Subject)), maxSubjectBytes)
	n.Text = text.Cut(r.console.Clean(n.Text), maxNoticeBytes)

	line := n.Text
	if n.Subject != "" {
		line = n.Subject + ": " + line
	}
	if n.Kind == verdict.Noted {
		all.noted = append(all.noted, line)
	}
	r.console.Statusf("[%s] %s", n.Kind, line)
	_ = r.dir.AddNotice(n)
	all.changed()
}

func (n *notices) notes() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.noted)
}
