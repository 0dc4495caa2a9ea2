package playbook

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"text/template"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
	"sentinel/internal/text"
)

// Input is what a prompt is made from.
type Input struct {
	Repo string
	// Issue is 0 for a task with no issue.
	Issue       int
	Title, Body string
	Comments    []Comment
	// Trusted marks a task that the operator typed. It is passed on whole, as
	// instructions; any other text is cleaned, cut and fenced as data.
	Trusted  bool
	Commands config.Commands
	// Earlier are the verdicts of the signal's earlier runs, oldest first.
	Earlier []verdict.Verdict
	// Seeded says that the workspace holds the failing test of a replicate.
	Seeded bool
	// Continued says that the workspace starts at a branch with published work.
	Continued bool
	FollowUp  *FollowUp
}

// Comment is one comment on the issue.
type Comment struct{ Author, Body string }

// FollowUp is what came back on a published result.
type FollowUp struct {
	Kind FollowUpKind
	Text string
}

// FollowUpKind says where a FollowUp came from.
type FollowUpKind string

const (
	CI     FollowUpKind = "ci"
	Review FollowUpKind = "review"
)

// fields are what a playbook's template can use. None is raw untrusted text, so
// no template can let that out of its fence.
type fields struct {
	Repo                       string
	Issue                      int
	Title, Task                string
	Paths                      []string
	Commands                   config.Commands
	Attempt                    int
	Trusted, Seeded, Continued bool
}

const fieldNames = ".Repo, .Issue, .Title, .Task, .Paths, .Commands.Setup, .Commands.Lint, .Commands.Test, .Attempt, .Trusted, .Seeded or .Continued"

// frame is what the parts around the instructions are made from.
type frame struct {
	fields
	Instructions string
	Proof        verdict.Proof
	Earlier      []run
	FollowUp     *FollowUp
}

//go:embed frame/*.md
var frameFiles embed.FS

var frames = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"fence": text.Fence, "join": strings.Join}
	return template.Must(template.New("").Funcs(functions).ParseFS(frameFiles, "frame/*.md"))
})

// Prompt returns the playbook's instructions, followed by what every agent must
// know: the task, what went before, and how the result will be checked.
func (p Playbook) Prompt(in Input) (string, error) {
	task, err := render(frames().Lookup("task.md"), quoteTask(in))
	if err != nil {
		return "", err
	}
	earlier, failures := quoteRuns(in.Earlier)
	f := frame{Proof: p.Proof, Earlier: earlier, fields: fields{
		Repo: text.Line(in.Repo), Issue: in.Issue, Title: inline(in.Title), Task: task,
		Paths: describePaths(p.Paths), Commands: in.Commands, Attempt: failures + 1,
		Trusted: in.Trusted, Seeded: in.Seeded, Continued: in.Continued || in.FollowUp != nil,
	}}
	if in.FollowUp != nil {
		f.FollowUp = quoteFollowUp(*in.FollowUp)
	}
	if f.Instructions, err = render(p.instructions, f.fields); err != nil {
		return "", templateError(err)
	}
	if strings.Contains(f.Instructions, task) {
		f.Task = ""
	}
	prompt, err := render(frames().Lookup("prompt.md"), f)
	return prompt + "\n", err
}

func render[T task | fields | frame](t *template.Template, data T) (string, error) {
	var b strings.Builder
	err := t.Execute(&b, data)
	return strings.TrimSpace(b.String()), err
}

func describePaths(paths []string) []string {
	described := slices.Clone(paths)
	for i, glob := range paths {
		described[i] = "`" + glob + "`"
		if glob == scope.Tests {
			described[i] = "test files and their fixtures"
		}
	}
	return described
}
