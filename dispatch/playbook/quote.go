package playbook

import (
	"fmt"
	"slices"
	"strings"

	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

// The most of each untrusted text that a prompt takes, in bytes.
const (
	maxLine     = 1 << 10
	maxBody     = 32 << 10
	maxComment  = 8 << 10
	maxComments = 24 << 10
	maxFollowUp = 48 << 10
	maxAccount  = 4 << 10
	maxOutput   = 4 << 10
)

// The most of each list that a prompt takes.
const (
	maxRuns   = 4
	maxChecks = 3
	maxItems  = 20
)

// task is an issue, ready for task.md.
type task struct {
	Trusted  bool
	Text     string
	Comments []Comment
	// LeftOut counts the older comments that did not fit.
	LeftOut int
}

func quoteTask(in Input) task {
	if in.Trusted {
		if strings.HasPrefix(in.Body, in.Title) {
			return task{Trusted: true, Text: in.Body}
		}
		return task{Trusted: true, Text: in.Title + "\n\n" + in.Body}
	}
	title := text.Cut(text.Line(text.Visible(in.Title)), maxLine)
	t := task{Text: block("Title: "+title+"\n\n"+text.Visible(in.Body), maxBody)}
	// The newest comments are kept, since they correct the older ones.
	room := maxComments
	for i, comment := range slices.Backward(in.Comments) {
		body := text.Visible(comment.Body)
		if strings.TrimSpace(body) == "" {
			continue
		}
		quoted := Comment{inline(comment.Author), block(body, maxComment)}
		if room -= len(quoted.Author) + len(quoted.Body); room < 0 {
			t.LeftOut = i + 1
			break
		}
		t.Comments = append(t.Comments, quoted)
	}
	slices.Reverse(t.Comments)
	return t
}

func quoteFollowUp(f FollowUp) *FollowUp {
	// A log is no Markdown: a comment in it may be the very text that differs.
	if f.Kind == Review {
		f.Text = text.Visible(f.Text)
	}
	f.Text = block(f.Text, maxFollowUp)
	return &f
}

// run is an earlier run, ready for earlier.md.
type run struct {
	Number  int
	Outcome verdict.Outcome
	// Record is what sentinel saw, and Account is what the agent said.
	Record, Account string
	Failed          []string
}

// quoteRuns returns the latest runs that say something about the task, and how
// many of all the runs were task failures.
func quoteRuns(verdicts []verdict.Verdict) (runs []run, failures int) {
	for _, v := range verdicts {
		if v.Outcome == verdict.Infrastructure || v.Outcome == verdict.Cancelled {
			continue
		}
		if v.Outcome != verdict.Succeeded {
			failures++
		}
		runs = append(runs, run{len(runs) + 1, v.Outcome, record(v), account(v), failedChecks(v.Evidence)})
	}
	return runs[max(len(runs)-maxRuns, 0):], failures
}

func record(v verdict.Verdict) string {
	var lines []string
	add := func(heading string, items ...string) {
		for _, item := range items[:min(len(items), maxItems)] {
			if item != "" {
				lines = append(lines, heading+": "+text.Cut(text.Line(item), maxLine))
			}
		}
	}
	add("Reason", slices.Compact([]string{v.Reason, v.Evidence.Cause})...)
	add("Warning", v.Evidence.Warnings...)
	add("Finding", v.Evidence.Findings...)
	add("Test", v.Evidence.Tests...)
	add("Changed", v.Evidence.Files...)
	return block(strings.Join(lines, "\n"), maxAccount)
}

func account(v verdict.Verdict) string {
	return block(text.Visible(v.Summary+"\n"+strings.Join(v.Notes, "\n")), maxAccount)
}

// failedChecks quotes what failed on the result. A failure on the base is
// either wanted or not the agent's doing.
func failedChecks(evidence verdict.Evidence) []string {
	var quoted []string
	for _, check := range evidence.Checks {
		if check.Passed || check.Tree != verdict.ResultTree || evidence.Grade != "" || len(quoted) == maxChecks {
			continue
		}
		output := text.Tail(check.Output, maxOutput)
		if len(output) < len(check.Output) {
			output = "[earlier output left out]\n" + output
		}
		quoted = append(quoted, text.Fence(fmt.Sprintf("$ %s\n%s\n(%s)", text.Cut(check.Command, maxLine), strings.TrimSpace(output), check.Detail), "text"))
	}
	return quoted
}

// block fences s, and says so if it had to be cut. It returns "" for blank text.
func block(s string, maxBytes int) string {
	if s = strings.Trim(s, "\n"); strings.TrimSpace(s) == "" {
		return ""
	}
	fenced := text.Fence(text.Cut(s, maxBytes), "text")
	if len(s) > maxBytes {
		fenced += fmt.Sprintf("\n\n(Cut after %d KiB of %d KiB. If the rest may matter, say so in your summary.)", maxBytes>>10, (len(s)+1023)>>10)
	}
	return fenced
}

func inline(s string) string {
	return text.Code(text.Cut(text.Visible(s), maxLine))
}
