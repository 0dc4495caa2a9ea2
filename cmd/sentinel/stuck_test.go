package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

func TestARepositoryThatTakesNoClaimHoldsNoSlot(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 1}`)
	gadgets := addRepo(t, r, "gadgets", gittest.Files{"notes/README": ""})
	r.Configure(fmt.Sprintf(`{"sentinel.repos": [%q]}`, gadgets.address))
	r.Origin.Write(gittest.Files{"hooks/update": "#!/bin/sh\necho read only; exit 1\n"})
	r.Agent("repair")
	n := r.Issue(rig.Fix)
	r.Start()
	r.AwaitSignal(n, "held up", func(s rig.Signal) bool { return strings.Contains(s.Reason, "read only") })
	gadgets.label()
	r.Until("the other repository is served", func() bool { return len(gadgets.Pulls()) == 1 })

	must(t, os.Remove(filepath.Join(r.Origin.Dir, "hooks/update")))
	r.Until("the first is served", func() bool { return len(r.GitHub.Pulls()) == 1 })
}

func TestCancelFreesTheSlotOfAResultThatCannotBeSigned(t *testing.T) {
	r := setUp(t, noTests)
	r.Agent("hold go; fix")
	n := r.Issue(rig.Fix)
	r.Start()
	r.AwaitRuns(1)
	must(t, os.Mkdir(filepath.Join(r.State, "signing_key"), 0o700))
	r.Release("go")
	s := r.AwaitSignal(n, "held up", func(s rig.Signal) bool { return strings.Contains(s.Reason, "signing_key") })
	r.Sentinel("cancel", s.ID)
	r.Until("the run has ended", func() bool { return len(r.Events("run.ended")) == 1 })
	same(t, "branches", branches(r))
}

func TestAReloadReachesAStepThatIsBeingRetried(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.enabled": false}`)
	var tried atomic.Bool
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tried.Store(true)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer hook.Close()
	r.Configure(fmt.Sprintf(`{"sentinel.notifications": {"enabled": true, "webhook_urls": [%q]}}`, hook.URL))
	r.Agent("exit 1")
	r.Issue(rig.Fix)
	r.Start()
	r.Until("the notification is tried", tried.Load)
	r.Sentinel("config", "set", "sentinel.notifications.enabled", "false")
	r.Until("it is given up", func() bool { return len(r.Events("notification.ended")) == 1 })
	contains(t, "its end", r.Events("notification.ended")[0].JSON, "no longer in the config")
}

func TestAMistypedRepositoryEndsNoDaemon(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.repos": ["acme/widgets"]}`)
	r.Checkout.Git("remote", "remove", "origin")
	daemon := r.Start()
	awaitPolls(r, 1)
	r.Configure(`{"sentinel.repos": ["acme/wodgets"]}`)
	r.Sentinel("reload")
	r.Until("the failure is recorded", func() bool { return daemon.Exited() || len(r.Events("poll.failed")) > 0 })
	contains(t, "the problem", only(t, "problems", r.Status().Problems).Reason, "wodgets")
	equal(t, "the daemon has ended", daemon.Exited(), false)
}

func TestRetryInAnIdleRepositoryWaitsForNoPoll(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.escalation.enabled": false, "sentinel.schedule": "@every 1h"}`)
	gadgets := addRepo(t, r, "gadgets", gittest.Files{"notes/README": ""})
	r.Configure(fmt.Sprintf(`{"sentinel.repos": [%q]}`, gadgets.address))
	r.Agent("exit 1")
	gadgets.label()
	r.Once()
	n := r.Issue(rig.Fix)
	id := only(t, "signals", signalsOf(r, "acme/gadgets")).ID
	r.Start()
	r.Until("the first poll is long over", func() bool { return len(r.GitHub.Comments(n)) == 1 })
	r.Sentinel("retry", id)
	r.AwaitRuns(3)
}

func TestASinglePassClearsAwayWhatIsOldOrGone(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	r.Once()
	address := r.Signal(n).PullRequest
	r.GitHub.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: http.StatusNotFound, Path: "/pulls/"})
	runs, _ := filepath.Glob(filepath.Join(r.State, "runs", "*"))
	mirrors, _ := filepath.Glob(filepath.Join(r.State, "mirrors", "[0-9]*"))
	run, scratch := only(t, "runs", runs), filepath.Join(only(t, "mirrors", mirrors), "scratch-crashed")
	must(t, os.Mkdir(scratch, 0o700))
	files, _ := filepath.Glob(filepath.Join(run, "*"))
	for _, path := range append(files, run, scratch) {
		must(t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, -1, 0)))
	}
	r.Once()
	for _, path := range []string{run, scratch} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
	s := r.Signal(n)
	same(t, "the pull request", []string{s.PullState, s.PullRequest}, "closed", address)
}
