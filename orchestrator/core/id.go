package core

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"sentinel/sources"
)

// SignalID names a signal in a form that suits tmux, files and branches. An
// issue and a label are one signal, whichever source speaks of them.
func SignalID(repo int64, key sources.Key) string {
	prefix, identity := IssuePrefix(key.Issue), strings.ToLower(key.Label)
	name := identity[strings.LastIndexByte(identity, ':')+1:]
	if key.Issue == 0 {
		prefix, identity, name = key.Source+"-", key.Source+" "+key.Name, strings.ToLower(key.Name)
	}
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if name = strings.TrimRight(name[:min(len(name), 20)], "-"); name != "" {
		name += "-"
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", repo, identity))
	return fmt.Sprintf("%s%s%x", prefix, name, sum[:4])
}

// IssuePrefix starts the ID of every signal of an issue.
func IssuePrefix(issue int) string { return fmt.Sprintf("%d-", issue) }

// RunID names a signal's nth run.
func RunID(signal string, n int) string { return fmt.Sprintf("%s-%d", signal, n) }

// SplitRunID undoes RunID. It gives the number 0 for any other name.
func SplitRunID(run string) (signal string, n int) {
	cut := max(strings.LastIndexByte(run, '-'), 0)
	if _, _ = fmt.Sscanf(run[cut:], "-%d", &n); RunID(run[:cut], n) != run {
		return "", 0
	}
	return run[:cut], n
}
