package harness

import (
	_ "embed"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/verdict"
)

var (
	//go:embed guide.md
	workGuide string
	//go:embed guide-review.md
	reviewGuide string
	//go:embed answer.json
	workAnswer string
	//go:embed answer-review.json
	reviewAnswer string
)

// Guide returns an agent's standing instructions. finish completes "End by",
// with how the program takes an answer. The repository's own instructions follow,
// from files, or from AGENTS.md if it has none of them.
func (s Setup) Guide(finish string, files ...string) string {
	guide := workGuide
	if s.Policy.ReadOnly {
		guide = reviewGuide
	}
	return strings.Replace(guide, "FINISH", finish, 1) + instructions(s.BaseFile, files)
}

// AnswerSchema returns the JSON schema of the answer that ends a turn.
func (s Setup) AnswerSchema() string {
	if s.Policy.ReadOnly {
		return reviewAnswer
	}
	return workAnswer
}

// Answered is the result of a turn that ran to its end. With no answer in the
// right form, said is the summary and the checks alone judge the work.
func Answered(answer gjson.Result, said string) Result {
	result := Result{Summary: said, Tests: list(answer.Get("tests")), Findings: list(answer.Get("findings"))}
	if summary := answer.Get("summary").Str; summary != "" {
		result.Summary = summary
	}
	if answer.Get("status").Str == "gave_up" {
		result.Outcome, result.Reason = verdict.GaveUp, "the agent gave up"
	}
	return result
}

// list is nil only if there is no array.
func list(array gjson.Result) []string {
	if !array.IsArray() {
		return nil
	}
	items := []string{}
	for _, item := range array.Array() {
		items = append(items, item.String())
	}
	return items
}
