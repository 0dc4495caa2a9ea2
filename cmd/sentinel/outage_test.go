package main

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

// A token that loses its access gets 401, 403 or 404 for everything. None of
// them means that an issue or a pull request is gone.
func TestFinishedWorkWaitsOutAnOutage(t *testing.T) {
	t.Parallel()
	for status, says := range map[int]string{
		http.StatusServiceUnavailable: "503", http.StatusUnauthorized: "401", http.StatusForbidden: "403", http.StatusNotFound: "no such repository",
	} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			r := setUp(t)
			r.Agent(`[ "$SENTINEL_ISSUE" = 1 ] || hold go; fix`)
			published, n := r.Issue(rig.Fix), r.Issue(rig.Fix)
			daemon := r.Start()
			r.AwaitRuns(2)
			r.Await(published, "succeeded")
			r.Await(n, "running")
			lift := r.GitHub.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: status})
			r.Until("status tells of the outage", func() bool { return len(r.Status().Problems) > 0 })
			outage := r.Status().Problems[0]
			contains(t, "the outage", outage.Reason, says)
			equal(t, "it has no start", outage.Since.IsZero(), false)

			r.Release("go")
			held := r.AwaitSignal(n, "held up", func(s rig.Signal) bool {
				return s.State != "running" || len(s.Unsent) > 0 && strings.Contains(s.Reason, says)
			})
			equal(t, "state", held.State, "running")
			daemon.Kill()
			contains(t, "run --once", onceFails(t, r), says)
			lift()
			r.Once()
			same(t, "pull requests", []string{r.Signal(published).PullState, r.Signal(n).PullState}, "draft", "draft")
			equal(t, "runs", len(r.Runs()), 2)
			comment(t, r, n)
			same(t, "problems", r.Status().Problems)
		})
	}
}

func TestStopDoesNotWaitForAHungRemote(t *testing.T) {
	r := setUp(t)
	var hung atomic.Int32
	r.Checkout.Git("remote", "set-url", "origin", r.Origin.Serve(func(_ http.ResponseWriter, req *http.Request, _ http.Handler) {
		hung.Add(1)
		<-req.Context().Done()
	}))
	r.Issue(rig.Fix)
	daemon := r.Start()
	r.Until("git hangs", func() bool { return hung.Load() > 0 })
	r.GitHub.Inject(githubtest.Fault{Kind: githubtest.Hang, Before: func() { hung.Add(100) }})
	r.Until("a poll hangs", func() bool { return hung.Load() > 100 })
	r.Sentinel("stop")
	must(t, daemon.Wait())
}

func TestOnceNamesWhatBlocksIt(t *testing.T) {
	t.Parallel()
	for says, fault := range map[string]githubtest.Fault{
		"token": {Kind: githubtest.Refuse, Status: http.StatusUnauthorized, Message: "Bad credentials"},
		"limit": {Kind: githubtest.PrimaryLimit, Wait: time.Hour},
		"502":   {Kind: githubtest.Refuse, Method: "POST", Path: "/comments"},
	} {
		t.Run(says, func(t *testing.T) {
			r := setUp(t)
			n := r.Issue(rig.Fix)
			lift := r.GitHub.Inject(fault)
			contains(t, "run --once", onceFails(t, r), says)
			lift()
			r.Once()
			doneOnce(t, r, n)
		})
	}
}

func TestUnreachableOriginCostsNothing(t *testing.T) {
	r := setUp(t)
	r.Once()
	n := r.Issue(rig.Fix)
	must(t, os.Rename(r.Origin.Dir, r.Origin.Dir+".away"))
	contains(t, "run --once", onceFails(t, r), "origin.git")
	must(t, os.Rename(r.Origin.Dir+".away", r.Origin.Dir))
	r.Once()
	doneOnce(t, r, n)
}

func TestHopelessWritesBlockNoOthers(t *testing.T) {
	t.Parallel()
	r := rig.NewOn(t, githubtest.Options{Without: githubtest.Drafts})
	r.Origin.Write(gittest.Files{"hooks/update": "#!/bin/sh\ncase $1 in refs/heads/sentinel/2-*) echo against the rules; exit 1; esac\n"})
	r.Agent("hold go; fix")
	r.Configure(`{"sentinel.max_concurrent_agents": 5, "sentinel.schedule": "@every 1h"}`)
	locked, declined, deleted, moved, fine := r.Issue(rig.Fix), r.Issue(rig.Fix), r.Issue(rig.Fix), r.Issue(rig.Fix), r.Issue(rig.Fix)
	r.GitHub.Lock(locked)
	once := r.Start("--once")
	r.AwaitRuns(5)
	r.GitHub.Delete(deleted)
	r.GitHub.Transfer(moved)
	r.GitHub.Rename("acme/gadgets")
	r.Release("go")
	must(t, once.Wait())

	equal(t, "the locked issue", r.Signal(locked).State, "succeeded")
	contains(t, "the declined push", comment(t, r, declined), "could not be published", "against the rules")
	contains(t, "the comment with no drafts", comment(t, r, fine), "Pull request")
	r.Once()
	equal(t, "runs after the rename", len(r.Runs()), 5)
}
