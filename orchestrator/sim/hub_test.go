package sim

import (
	"slices"
	"strconv"

	"sentinel/orchestrator/core"
	"sentinel/sources"
)

const (
	fix       = "fix"
	replicate = "replicate"
)

// hub is GitHub.
type hub struct {
	repos  []int64
	issues int
	lastID int64
	// labels holds the newest trigger of each label and workflow.
	labels []*label
	// talk is every "/sentinel" comment, oldest first.
	talk []remark
	// branches holds each branch's commits, the tip last.
	branches map[string][]string
	pulls    []*pull
	ci       map[string]core.CIOutcome
	// comments holds the markers of sentinel's comments.
	comments map[marker]bool
	claims   map[string]*ref
}

type label struct {
	sources.Trigger
	repo    int64
	signal  string
	removed bool
}

type remark struct {
	repo  int64
	batch sources.Batch
}

type pull struct {
	core.Pull
	signal, branch string
	reviews        []int64
}

type marker struct {
	signal string
	micros int64
}

func newHub(repos, issues int) hub {
	return hub{
		repos: []int64{1, 2, 3}[:repos], issues: issues, branches: map[string][]string{},
		ci: map[string]core.CIOutcome{}, comments: map[marker]bool{}, claims: map[string]*ref{},
	}
}

func (h *hub) newID() int64 {
	h.lastID++
	return h.lastID
}

func (h *hub) newName(prefix string) string { return prefix + strconv.FormatInt(h.newID(), 10) }

func (h *hub) labelOf(repo int64, key sources.Key) *label {
	if i := slices.IndexFunc(h.labels, func(l *label) bool { return l.repo == repo && l.Key == key }); i >= 0 {
		return h.labels[i]
	}
	return nil
}

func (h *hub) tip(branch string) string {
	if commits := h.branches[branch]; len(commits) > 0 {
		return commits[len(commits)-1]
	}
	return ""
}

// push is a compare-and-swap that also succeeds if it has been made before.
func (h *hub) push(branch, commit, expected string) bool {
	if slices.Contains(h.branches[branch], commit) {
		return true
	}
	if h.tip(branch) != expected {
		return false
	}
	h.branches[branch] = append(h.branches[branch], commit)
	return true
}

func (h *hub) openPull(signal string) *pull {
	if i := slices.IndexFunc(h.pulls, func(p *pull) bool { return p.signal == signal && p.Open() }); i >= 0 {
		return h.pulls[i]
	}
	return nil
}

// ensurePull reuses the branch's open pull request, or one that has the commit.
func (h *hub) ensurePull(signal string, head core.Head) *pull {
	for _, p := range slices.Backward(h.pulls) {
		if p.branch == head.Branch && (p.Open() || h.tip(p.branch) == head.Commit) {
			return p
		}
	}
	p := &pull{Pull: core.Pull{Number: firstPull + len(h.pulls), Draft: true}, signal: signal, branch: head.Branch}
	h.pulls = append(h.pulls, p)
	return p
}

const firstPull = 100

func (h *hub) pull(number int) *pull { return h.pulls[number-firstPull] }
