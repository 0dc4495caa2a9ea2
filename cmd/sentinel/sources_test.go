package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

func TestCommentsSteerAnAppOnEnterprise(t *testing.T) {
	t.Parallel()
	r := rig.NewOn(t, githubtest.Options{Enterprise: true}, noTests)
	key := filepath.Join(r.Home, "app.pem")
	if err := os.WriteFile(key, []byte(r.GitHub.InstallApp()), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Env = append(r.Env, "GH_TOKEN=")
	r.Configure(fmt.Sprintf(`{"sentinel.github_app": {"id": %d, "private_key_file": %q}}`, githubtest.AppID, key))
	r.Agent("hold go; fix")
	n := r.Issue()
	r.Once()
	r.GitHub.AddComment(githubtest.Maintainer, n, "/sentinel fix")
	r.Start()
	r.AwaitRuns(1)
	r.GitHub.AddComment(githubtest.Maintainer, n, "/sentinel cancel")
	r.Await(n, "cancelled")
	r.Release("go")
	r.GitHub.AddComment(githubtest.Maintainer, n, "/sentinel retry")
	r.Await(n, "succeeded")
	if c := r.GitHub.Comments(n); c[len(c)-1].Author != githubtest.AppLogin {
		t.Errorf("got %+v", c)
	}
}

func TestAFailingWorkflowGetsOneFix(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.sources.github_ci.enabled": true}`)
	r.GitHub.AddRun(githubtest.Run{Result: "failure", Log: "FAIL TestCart"})
	r.Once()
	r.GitHub.AddRun(githubtest.Run{Result: "failure", Commit: "another"})
	r.Once()
	if pulls := r.GitHub.Pulls(); len(pulls) != 1 || !strings.Contains(r.Prompt(0), "FAIL TestCart") {
		t.Fatalf("got %+v after %s", pulls, r.Prompt(0))
	}
}

func TestAScheduledSweepRuns(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.sources.scheduled": [{"name": "notes", "schedule": "@every 2s", "task": "Tidy the notes."}]}`)
	r.Start()
	r.Await(0, "succeeded")
}
