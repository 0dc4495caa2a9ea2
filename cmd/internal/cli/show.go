package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/screen"
	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/status"
)

const (
	// timelineLimit and outputLines bound what is shown without --all.
	timelineLimit = 50
	outputLines   = 12
	fieldWidth    = len("Pull request  ")
)

func (a *app) showCommand() *cobra.Command {
	var asJSON, all bool
	cmd := a.onSignal(&cobra.Command{
		Use:   "show SIGNAL",
		Short: "Tell one signal's story, and what to do next",
		Long:  "Tell one signal's story: who asked for it, each run, the evidence, why it waits or\nhow it ended, and what to do next.",
		Example: `  sentinel show 42
  sentinel show 42 --repo api --json | jq '.runs[-1].verdict.evidence'`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, t target, _ []string) error {
		story, err := control.Show.Call(ctx, t.dir, t.ID)
		switch {
		case err != nil:
			return err
		case asJSON:
			return a.printJSON(story)
		}
		siblings, err := matching(ctx, t.dir, core.IssuePrefix(t.Issue), t.RepoID)
		p := storyPage{Screen: screen.Of(a.out), story: story, all: all}
		p.summary(siblings, a.now())
		p.timeline()
		p.evidence()
		if story.Advice != "" {
			p.Line()
			p.Field(screen.Bold.Of("Next:"), len("Next: "), screen.Plain.Of(story.Advice))
		}
		return err
	})
	jsonFlag(cmd, &asJSON)
	cmd.Flags().BoolVar(&all, "all", false, "leave out no event and no output")
	return cmd
}

type storyPage struct {
	screen.Screen
	story status.Story
	all   bool
}

func (p storyPage) field(label, value string) {
	if value != "" {
		p.Field(screen.Faint.Of(label), fieldWidth, screen.Plain.Of(value))
	}
}

func (p storyPage) section(title ...screen.Span) {
	p.Line()
	p.Line(title...)
}

func (p storyPage) summary(siblings []*core.Signal, now time.Time) {
	s := p.story
	p.Line(screen.Bold.Of(s.Title), screen.Faint.Of(s.Repo+only(s.Issue != 0, fmt.Sprintf("#%d", s.Issue))))
	p.Field(screen.Faint.Of("State"), fieldWidth, stateOf(s.Signal))
	p.field("Why", s.Reason)
	p.field("Signal", listed(s.ID, s.Label, only(s.Actor != "", "asked for by "+s.Actor), only(s.Round > 1, fmt.Sprintf("round %d", s.Round))))
	p.field("Issue", s.URL)
	if s.PullRequest != nil {
		p.field("Pull request", *s.PullRequest+" ("+listed(s.PullState, only(s.CI != "", "CI "+string(s.CI)))+")")
	}
	p.field("Branch", s.Branch)
	for _, a := range s.Attempts {
		elapsed := time.Duration(a.ElapsedSeconds) * time.Second
		if a.Outcome == "running" {
			elapsed += now.Sub(s.Started).Round(time.Second)
		}
		p.field(fmt.Sprintf("Attempt %d", a.Number), listed(
			a.Model+only(a.Worker != "", " on "+a.Worker), strings.ReplaceAll(string(a.Outcome), "_", " "),
			only(elapsed > 0, status.Duration(elapsed)), only(a.CostUSD > 0, dollars(a.CostUSD)), only(a.Unpriced, "no price")))
	}
	p.field("Cost", only(s.CostUSD > 0, dollars(s.CostUSD)+" in "+count(len(s.Runs), "run")))
	for _, other := range siblings {
		p.field("See also", only(other.ID != s.ID, fmt.Sprintf("%s (%s)", other.ID, other.Phase)))
	}
}

func (p storyPage) timeline() {
	p.section(screen.Bold.Of("Timeline"))
	moments := slices.DeleteFunc(p.story.Timeline, func(m status.Moment) bool { return m.Routine && !p.all })
	skipped := len(moments) - timelineLimit
	for i, m := range moments {
		// The first moment says who asked, and so always stays.
		switch {
		case p.all || i == 0 || i > skipped:
			p.Field(screen.Faint.Of(localTime(m.Time)), len(time.DateTime)+2, styleOf(m.Tone).Of(m.Text))
		case i == skipped:
			p.Line(screen.Faint.Of(fmt.Sprintf("… %d more; --all lists them", skipped)))
		}
	}
}

// evidence is that of the round's last run that was checked.
func (p storyPage) evidence() {
	var v *verdict.Verdict
	for _, run := range p.story.Runs {
		if run.Round == p.story.Round && run.Verdict != nil && (v == nil || run.Verdict.Outcome != verdict.Cancelled) {
			v = run.Verdict
		}
	}
	if v == nil {
		return
	}
	if e := v.Evidence; e.Grade != "" || len(e.Checks) > 0 {
		p.section(screen.Bold.Of("Evidence:"), passed(e.Grade != "", cmp.Or(string(e.Grade), "the checks failed")))
		p.field("Why", e.Cause)
		for _, check := range e.Checks {
			p.check(check, e.Grade == "")
		}
		p.field("Tests", strings.Join(e.Tests, "\n"))
		p.field("Files", strings.Join(e.Files, ", "))
		p.field("Warnings", strings.Join(e.Warnings, "\n"))
		p.field("Findings", strings.Join(e.Findings, "\n"))
	}
	if v.Summary != "" {
		p.section(screen.Bold.Of("The agent's own account"), screen.Faint.Of("(not checked)"))
		p.Field(screen.Span{}, 2, screen.Plain.Of(p.tail(v.Summary)))
	}
}

func (p storyPage) check(c verdict.Check, explain bool) {
	result := passed(c.Passed, cmp.Or(only(c.Passed, "passes"), "fails"))
	if c.Tree != verdict.ResultTree && !c.Passed {
		result.Style = screen.Yellow // before the change, a failure may be the proof
	}
	p.Field(result, fieldWidth, screen.Plain.Of(fmt.Sprintf("%s (%s)", c.Command, listed("on "+string(c.Tree), c.Detail))))
	if !c.Passed && c.Output != "" && (explain || p.all) {
		p.Field(screen.Span{}, fieldWidth+2, screen.Faint.Of(p.tail(c.Output)))
	}
}

func (p storyPage) tail(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	if p.all || len(lines) <= outputLines {
		return s
	}
	return "…\n" + strings.Join(lines[len(lines)-outputLines:], "\n")
}

func passed(ok bool, word string) screen.Span {
	if ok {
		return screen.Green.Of(word)
	}
	return screen.Red.Of(word)
}
