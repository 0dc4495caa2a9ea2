// Package doctor finds out whether sentinel can work here, by trying each thing
// that it needs, and names a remedy for each that fails. It spends nothing on
// a model, changes nothing on GitHub without leave, and prints nothing.
package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/internal/redact"
	"sentinel/orchestrator"
	"sentinel/orchestrator/statedir"
)

// Result is how a check went.
type Result string

const (
	Passed Result = "ok"
	// Warned is for what works, but probably not as it was meant to.
	Warned  Result = "warning"
	Failed  Result = "failed"
	Skipped Result = "skipped"
)

// Finding is the result of one check. Its JSON names are public interface.
type Finding struct {
	Check  string `json:"check"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
	// Output is the end of what a failed command printed.
	Output string `json:"output,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// Exam says what to look over.
type Exam struct {
	// Root is the checkout.
	Root string
	Dir  statedir.Dir
	// Repo is one repository as owner/name, or empty for all that are served.
	Repo string
	// Found gets each finding at once, and Doing hears what is being tried.
	Found func(Finding)
	Doing func(string)
	// Allow is asked before anything is changed.
	Allow func(question string) bool
}

// exam is an Exam under way.
type exam struct {
	Exam
	mask   func(string) string
	failed []string
}

// Run makes every check that the earlier ones leave possible.
func Run(ctx context.Context, given Exam) {
	e := &exam{Exam: given, mask: redact.New().String}
	e.tools(ctx)
	p := e.config(ctx)
	if p == nil {
		e.skip("the rest", "it depends on the config")
		return
	}
	sample := e.github(ctx, p)
	if p.Config.Sentinel.Fleet.Address != "" {
		e.skip("agents", "they run on the fleet's workers, each of which checks its own machine as it starts")
		return
	}
	e.agents(ctx, p.Config)
	e.sandbox(ctx, p.Config.Sandbox)
	if job, ok := e.sample(ctx, p, sample); ok {
		e.trial(ctx, job)
	}
}

func (e *exam) config(ctx context.Context) *orchestrator.Project {
	cfg, err := config.Load(e.Root)
	var p *orchestrator.Project
	if err == nil {
		p, err = orchestrator.Read(ctx, cfg, e.Dir, 1)
	}
	if err != nil {
		e.fail("config", err, "correct the file at that place; `sentinel config validate` checks it")
		return nil
	}
	e.mask = p.Mask
	if cfg.Sentinel.Enabled {
		e.pass("config", config.File+" loads")
	} else {
		e.fail("config", errors.New("sentinel.enabled is not true"), "sentinel init --enable")
	}
	for _, warning := range slices.Concat(p.Warnings(), cfg.Unknown) {
		e.report(Finding{Check: "config", Result: Warned, Detail: warning, Remedy: "`sentinel config show` lists what is in force, and `sentinel config set` changes it"})
	}
	return p
}

// sample returns where a run would begin, if one could.
func (e *exam) sample(ctx context.Context, p *orchestrator.Project, r repo) (dispatch.Job, bool) {
	if i := slices.IndexFunc(e.failed, func(check string) bool { return check == "git" || check == "tmux" || check == "sandbox" }); i >= 0 {
		e.skip("trial run", "it needs "+e.failed[i])
		return dispatch.Job{}, false
	}
	source := "this checkout's HEAD"
	if r.ID != 0 {
		source = "the default branch of " + r.FullName
	} else if e.Repo != "" {
		e.skip("trial run", "it needs "+e.Repo)
		return dispatch.Job{}, false
	}
	e.Doing("fetching " + source)
	err := e.Dir.Make()
	var job dispatch.Job
	if err == nil {
		job, err = p.Sample(ctx, r.address, r.Repository)
	}
	if err != nil {
		e.fail("fetch", err, "check that `git fetch origin` works without a prompt, and that the repository has a commit")
		return job, false
	}
	e.pass("fetch", source+" is at "+job.Base[:10])
	return job, true
}

func (e *exam) report(f Finding) {
	if f.Result == Failed {
		e.failed = append(e.failed, f.Check)
	}
	f.Detail, f.Output = e.mask(strings.TrimSpace(f.Detail)), e.mask(strings.TrimSpace(f.Output))
	e.Found(f)
}

func (e *exam) pass(check, detail string) {
	e.report(Finding{Check: check, Result: Passed, Detail: detail})
}

func (e *exam) skip(check, why string) { e.report(Finding{Check: check, Result: Skipped, Detail: why}) }

func (e *exam) fail(check string, err error, remedy string) {
	e.report(Finding{Check: check, Result: Failed, Detail: err.Error(), Remedy: remedy})
}
