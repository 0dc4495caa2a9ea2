package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

// other is a repository with no checkout on the operator's machine.
type other struct {
	*githubtest.Server
	work *gittest.Repo
	// address ends in acme/NAME.git, which is how sentinel knows its name.
	address string
}

func addRepo(t *testing.T, r *rig.Rig, name string, files gittest.Files) other {
	o := other{work: gittest.New(t, files), address: filepath.Join(t.TempDir(), "acme", name+".git")}
	o.work.Git("clone", "--quiet", "--bare", ".", o.address)
	o.Server = r.GitHub.AddRepo(githubtest.Options{Repo: name, GitDir: o.address})
	return o
}

func (o other) label() int {
	return o.AddIssue(githubtest.Issue{Title: "Elsewhere", Labels: []string{rig.Fix}})
}

func signalsOf(r *rig.Rig, repo string) []rig.Signal {
	return slices.DeleteFunc(r.Status().Signals, func(s rig.Signal) bool { return s.Repo != repo })
}

func TestEachRepositoryBringsItsRulesButNotItsSandbox(t *testing.T) {
	r := setUp(t)
	decoy := filepath.Join(r.Home, "decoy")
	must(t, os.WriteFile(decoy, []byte("the operator's"), 0o600))
	gadgets := addRepo(t, r, "gadgets", gittest.Files{
		"notes/README":                "",
		".crosslink/playbooks/fix.md": "Mind the gadgets.\n",
		rig.ConfigFile: fmt.Sprintf(`{"sandbox": {"command": "none", "read": [%q]}, "sentinel": {"default_agent": {"model": "theirs"}},
			"agent_overrides": {"blocked_git_commands": ["git log"], "agent_test_commands": ["test -f notes/README"]}}`, decoy),
		".crosslink/hook-config.local.json": `{"agent_overrides": {}}`,
	})
	unlisted := addRepo(t, r, "unlisted", gittest.Files{"a": ""})
	r.Configure(fmt.Sprintf(`{"repo-alias": {"g": %q, "u": %q}, "sentinel.repos": ["g"]}`, gadgets.address, unlisted.address))
	r.Agent(fmt.Sprintf(`gate "git log" || echo refused >"$SHARED/gate"; cat %q >"$SHARED/seen"; repair`, decoy))
	n := gadgets.label()
	unlisted.label()
	contains(t, "a dry run", r.Sentinel("run", "--dry-run"), "Elsewhere", "attempt 1")
	r.Once()

	s := only(t, "signals", r.Status().Signals)
	same(t, "signal", []string{s.Repo, s.State, s.Evidence, s.Attempts[0].Model}, "acme/gadgets", "succeeded", "tested", "junior")
	contains(t, "the comment", only(t, "comments", gadgets.Comments(n)).Body, "test -f notes/README")
	contains(t, "the prompt", r.Prompt(n), "Mind the gadgets.")
	same(t, "what the agent met", []string{r.Left("gate"), r.Left("seen")}, "refused\n", "")
	same(t, "pull requests", []int{len(gadgets.Pulls()), len(r.GitHub.Pulls()), len(unlisted.Pulls())}, 1, 0, 0)
}

func TestRepositoriesTakeTurnsWithinTheirLimits(t *testing.T) {
	r := setUp(t, noTests)
	gadgets := addRepo(t, r, "gadgets", gittest.Files{"notes/README": ""})
	r.Configure(fmt.Sprintf(`{"sentinel.repos": [{"repo": %q, "max_concurrent_agents": 1}]}`, gadgets.address))
	r.Agent("hold go; repair")
	for range 2 {
		gadgets.label()
	}
	r.Start()
	r.AwaitRuns(1)
	for range 2 {
		r.Issue(rig.Fix)
	}
	r.AwaitRuns(3)
	running := func(repo string) int {
		return len(slices.DeleteFunc(signalsOf(r, repo), func(s rig.Signal) bool { return s.State != "running" }))
	}
	same(t, "running", []int{running("acme/gadgets"), running("acme/widgets")}, 1, 2)
	r.Release("go")
	r.Until("every issue has its pull request", func() bool { return len(gadgets.Pulls()) == 2 && len(r.GitHub.Pulls()) == 2 })
	equal(t, "runs", len(r.Runs()), 4)
}

func TestABrokenRepositoryHoldsUpNoOther(t *testing.T) {
	r := setUp(t, noTests)
	broken := addRepo(t, r, "broken", gittest.Files{rig.ConfigFile: "{,}", "notes/README": ""})
	r.Configure(fmt.Sprintf(`{"sentinel.repos": [%q, "acme/missing"], "external-cache-ttl": 1}`, broken.address))
	r.Agent("repair")
	broken.label()
	r.Start()
	r.Until("both troubles are recorded", func() bool { return len(r.Events("poll.failed")) == 2 })
	r.Issue(rig.Fix)
	r.Until("the checkout's own issue is done", func() bool { return len(r.GitHub.Pulls()) == 1 })
	contains(t, "status", r.Sentinel("status"), "acme/missing", "acme/broken", "hook-config.json:1:")
	equal(t, "the broken repository's signal", only(t, "signals", signalsOf(r, "acme/broken")).State, "queued")

	broken.work.Commit("Mend the config", gittest.Files{rig.ConfigFile: "{}"})
	broken.work.Git("push", "--quiet", broken.address, "main")
	r.Until("the mended repository is served", func() bool { return len(broken.Pulls()) == 1 })
}
