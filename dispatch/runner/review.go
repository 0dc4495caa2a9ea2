package runner

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"text/template"

	"sentinel/dispatch/cpitd"
	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
	"sentinel/dispatch/verify"
	"sentinel/internal/text"
)

const (
	maxReviewDiffBytes = 200 << 10
	maxFindings        = 20
	maxFindingBytes    = 1 << 10
)

//go:embed review.md
var reviewPrompt string

// scrutinise is the thorough level, for work that has passed its checks. Nothing
// here fails that work: what cannot be done is reported.
func (r *run) scrutinise(ctx context.Context, agent harness.Agent) {
	var warnings []string
	findings, err := r.review(ctx)
	if err != nil {
		warnings = append(warnings, "The review did not run: "+err.Error())
	}
	label := "Review: "
	if len(findings) > 0 && r.canGoOn() {
		if repaired, why := r.address(ctx, agent, findings); repaired {
			label = "Review, before a repair round: "
		} else {
			warnings = append(warnings, "The review's findings were not repaired: "+why)
		}
	}
	evidence := &r.verdict.Evidence
	for _, finding := range findings {
		evidence.Findings = append(evidence.Findings, label+finding)
	}
	clones, err := r.findClones(ctx)
	if err != nil {
		warnings = append(warnings, "The clone check did not run: "+err.Error())
	}
	evidence.Findings = append(evidence.Findings, clones...)
	evidence.Warnings = append(evidence.Warnings, warnings...)
}

// review asks a fresh agent, which shares no files or history with the author.
func (r *run) review(ctx context.Context) ([]string, error) {
	if !r.program.Converses {
		return nil, fmt.Errorf("the %s harness has no reviewer", r.Harness)
	}
	if !r.canGoOn() {
		return nil, errors.New("the attempt's time or budget was used up")
	}
	r.console.Statusf("Reviewing %.12s", r.verdict.Commit)
	store, dir := r.workspace.Trusted(), r.scratch("review")
	diff, err := store.Diff(ctx, r.Parent, r.verdict.Commit)
	if err != nil {
		return nil, err
	}
	if err := store.Checkout(ctx, dir, r.verdict.Commit); err != nil {
		return nil, err
	}
	box, err := r.confine(reviewing)
	if err != nil {
		return nil, err
	}
	reviewer, err := r.openAgent(ctx, box, dir, reviewing)
	if err != nil {
		return nil, err
	}
	var prompt strings.Builder
	if err := template.Must(template.New("").Parse(reviewPrompt)).Execute(&prompt, struct {
		Task, Diff string
		Cut        bool
	}{text.Fence(r.Prompt, "text"), text.Fence(text.Cut(diff, maxReviewDiffBytes), "diff"), len(diff) > maxReviewDiffBytes}); err != nil {
		return nil, err
	}
	result := r.turn(ctx, reviewer, prompt.String())
	if result.Outcome != "" || result.Findings == nil {
		return nil, errors.New(cmp.Or(result.Reason, "the reviewer gave no answer"))
	}
	findings := result.Findings[:min(len(result.Findings), maxFindings)]
	for i, finding := range findings {
		findings[i] = text.Cut(text.Line(r.console.Clean(finding)), maxFindingBytes)
	}
	return findings, nil
}

// address gives the author one turn on the findings. Unless that leaves another
// change that passes as well, the run goes back to the one that was reviewed.
func (r *run) address(ctx context.Context, agent harness.Agent, findings []string) (repaired bool, why string) {
	r.repairing("the review found: " + strings.Join(findings, "; "))
	reviewed := r.verdict
	err := r.attempt(ctx, agent, verify.Feedback(verdict.Evidence{Grade: reviewed.Evidence.Grade, Findings: findings})+repairFooter)
	switch now := r.verdict; {
	case err != nil:
		why = err.Error()
	case now.Outcome != verdict.Succeeded:
		why = now.Reason
	case reviewed.Evidence.Grade == verdict.Proven && now.Evidence.Grade != verdict.Proven:
		why = "the repaired change was no longer proven"
	default:
		changes, err := r.workspace.Trusted().Changes(ctx, reviewed.Commit, now.Commit)
		return err != nil || len(changes) > 0, "the agent left its change as it was"
	}
	r.verdict, r.uncaptured = reviewed, false
	return false, why
}

func (r *run) findClones(ctx context.Context) ([]string, error) {
	ctx, stop := context.WithTimeout(ctx, r.checkLimit())
	defer stop()
	dir := r.scratch("review")
	if err := r.workspace.Trusted().Checkout(ctx, dir, r.verdict.Commit); err != nil {
		return nil, err
	}
	options := cpitd.Options{ToolsDir: filepath.Join(r.StateDir, "tools"), Install: r.Config.Verifying.InstallCpitd, Env: r.allowed}
	return cpitd.Check(ctx, options, dir, r.verdict.Evidence.Files)
}
