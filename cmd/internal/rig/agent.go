package rig

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"sentinel/dispatch/modeltest"
	"sentinel/internal/testenv"
)

//go:embed agent.sh
var prelude string

// Agent makes script, in sh, the agent of all later runs. It has $SHARED and the
// functions of agent.sh: fix, replicate, repair, hold NAME and gate COMMAND.
func (r *Rig) Agent(script string) {
	r.t.Helper()
	r.check(renameio.WriteFile(r.agentFile(), fmt.Appendf(nil, "SHARED='%s'\n%s%s\n", r.Shared, prelude, script), 0o600))
}

func (r *Rig) agentFile() string { return filepath.Join(r.Shared, "agent.sh") }

// Claude makes the pinned Claude Code the agent, with a model that plays steps.
func (r *Rig) Claude(steps ...modeltest.Step) *modeltest.Server {
	r.t.Helper()
	model := modeltest.New(steps...)
	r.t.Cleanup(model.Close)
	r.Env = append(r.Env, model.Env()...)
	r.Env = append(r.Env, "PATH="+filepath.Dir(testenv.Pinned(r.t, "claude"))+":"+r.Getenv("PATH")+":"+filepath.Dir(testenv.Tool(r.t, "node")))
	r.Configure(`{"sentinel.default_agent": {"timeout_minutes": 480}, "sentinel.escalation": {"cooldown_minutes": 5}}`)
	return model
}

// Release lets every agent past "hold name", now and later.
func (r *Rig) Release(name string) {
	r.t.Helper()
	r.check(os.WriteFile(filepath.Join(r.Shared, name), nil, 0o600))
}

// Left returns what agents wrote to a file in $SHARED, or "".
func (r *Rig) Left(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.Shared, name))
	return string(data)
}

// Prompt returns the prompt of an issue's latest scripted agent.
func (r *Rig) Prompt(issue int) string { return r.Left("prompt-" + strconv.Itoa(issue)) }

// Run is one start of the scripted agent, by its own account.
type Run struct {
	Issue, Attempt int
	Model          string
}

// Runs returns every start so far, teammates' too, in order.
func (r *Rig) Runs() []Run {
	var runs []Run
	for line := range strings.Lines(r.Left("runs")) {
		var run Run
		if _, err := fmt.Sscan(line, &run.Issue, &run.Attempt, &run.Model); err == nil {
			runs = append(runs, run)
		}
	}
	return runs
}

// AwaitRuns returns once the scripted agent has started count times.
func (r *Rig) AwaitRuns(count int) {
	r.t.Helper()
	r.Until(fmt.Sprintf("%d agents have started", count), func() bool { return len(r.Runs()) >= count })
}
