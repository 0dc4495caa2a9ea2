// Package rig sets the built sentinel up as a user would, for whole-program
// tests and benchmarks: a throwaway checkout and origin, the GitHub stand-in, a
// scripted agent, a fresh HOME and a scrubbed environment. It acts only through
// the public interface, and ends whatever it started.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	r := rig.New(t, `{"sentinel.max_concurrent_agents": 1}`)
//	r.Agent("hold go; fix")
//	n := r.Issue(rig.Fix)
//	r.Start()
//	r.Await(n, "running")
//	r.Release("go")
//	r.Await(n, "succeeded")
package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinel/internal/folder"
	"sentinel/internal/git/gittest"
	"sentinel/internal/testenv"
	"sentinel/sources/github/githubtest"
)

// The labels that sentinel watches by default.
const (
	Fix       = "agent-todo: fix"
	Replicate = "agent-todo: replicate"
)

// ConfigFile is the config's path in the checkout.
const ConfigFile = ".crosslink/hook-config.json"

// Bin is the folder of the programs that Main built.
var Bin string

// Main builds sentinel, hookgate and any further packages, and runs the tests.
func Main(m *testing.M, packages ...string) {
	var err error
	if Bin, err = os.MkdirTemp("", "sentinel-bin-"); err == nil {
		defer os.RemoveAll(Bin)
		err = testenv.Build(Bin, append(packages, "./cmd/sentinel", "./cmd/hookgate")...)
	}
	if err != nil {
		panic(fmt.Errorf("building the programs: %w", err))
	}
	m.Run()
}

// Rig is one operator's machine, and the repository that it works on.
type Rig struct {
	GitHub           *githubtest.Server
	Checkout, Origin *gittest.Repo
	// Home and State are the operator's. Shared is the one folder that both the
	// test and its agents can write.
	Home, State, Shared string
	// Env is the whole environment of every command; the last of a name wins.
	Env []string
	// Speed is the --speed of Start and Once. At the default, a cooldown lasts
	// 1.5 s and an attempt may take 144 s.
	Speed int

	t       testing.TB
	daemons []*Process
}

// New returns a rig whose agent fixes every issue. Each of settings is passed to
// Configure.
func New(t testing.TB, settings ...string) *Rig {
	t.Helper()
	return NewOn(t, githubtest.Options{}, settings...)
}

// NewOn is New with a choice of GitHub.
func NewOn(t testing.TB, hub githubtest.Options, settings ...string) *Rig {
	t.Helper()
	r := &Rig{Shared: t.TempDir(), Speed: 200, t: t}
	r.Checkout, r.Origin = repositories(t)
	hub.GitDir = r.Origin.Dir
	r.GitHub = githubtest.New(hub)
	t.Cleanup(r.GitHub.Close)
	r.moveIn()
	r.Agent("fix")
	r.Checkout.Write(gittest.Files{ConfigFile: "{}"})
	r.Configure(fmt.Sprintf(`{
		"agent_overrides.agent_test_commands": ["sh test.sh"],
		"sandbox.write": [%q],
		"watchdog.enabled": false,
		"sentinel.enabled": true,
		"sentinel.schedule": "@every 1s",
		"sentinel.default_agent": {"harness": "command", "command": ["sh", %q], "model": "junior", "timeout_minutes": 480},
		"sentinel.escalation": {"model": "senior", "cooldown_minutes": 5},
		"sentinel.verification.timeout_minutes": 480,
		"sentinel.retention.min_free_gb": 0
	}`, r.Shared, r.agentFile()))
	for _, s := range settings {
		r.Configure(s)
	}
	return r
}

// Teammate returns a second machine with the same repository, config and agent.
func (r *Rig) Teammate() *Rig {
	r.t.Helper()
	mate := &Rig{GitHub: r.GitHub, Checkout: gittest.At(r.t, r.t.TempDir()), Origin: r.Origin, Shared: r.Shared, Speed: r.Speed, t: r.t}
	mate.Checkout.Git("clone", "--quiet", r.Origin.Dir, ".")
	mate.Checkout.Write(gittest.Files{ConfigFile: r.read(filepath.Join(r.Checkout.Dir, ConfigFile))})
	mate.moveIn()
	return mate
}

// moveIn gives the operator a home and an environment.
func (r *Rig) moveIn() {
	r.t.Helper()
	r.Home, r.State = r.t.TempDir(), filepath.Join(r.t.TempDir(), "state")
	path := []string{Bin, "/usr/bin", "/bin"}
	for _, tool := range []string{"git", "tmux"} {
		if dir := filepath.Dir(testenv.Tool(r.t, tool)); !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	r.Env = append(r.GitHub.Env(), "HOME="+r.Home, "PATH="+strings.Join(path, ":"), "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1")
	r.t.Cleanup(func() {
		r.shutDown()
		r.check(folder.Remove(r.State))
	})
}

// Configure sets keys in the config. settings is a JSON object whose names are
// dotted paths. A running daemon does not see the change.
func (r *Rig) Configure(settings string) {
	r.t.Helper()
	if !gjson.Valid(settings) {
		r.t.Fatalf("these settings are not JSON: %s", settings)
	}
	config := r.read(filepath.Join(r.Checkout.Dir, ConfigFile))
	for key, value := range gjson.Parse(settings).ForEach {
		var err error
		config, err = sjson.SetRaw(config, key.Str, value.Raw)
		r.check(err)
	}
	r.Checkout.Write(gittest.Files{ConfigFile: config})
}

// Issue opens a stranger's issue, which a maintainer labels.
func (r *Rig) Issue(labels ...string) int {
	return r.GitHub.AddIssue(githubtest.Issue{Title: "A note is missing", Body: "The note for this issue should say fixed.", Labels: labels})
}

func (r *Rig) read(path string) string {
	r.t.Helper()
	data, err := os.ReadFile(path)
	r.check(err)
	return string(data)
}

func (r *Rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
