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
func TestFinishedWorkWaitsOutOutages(t *testing.T) {
	r := setUp(t, noTests)
	r.Agent(`hold "go-$SENTINEL_ISSUE"; fix`)
	daemon := r.Start()
	var issues []int
	for i, outage := range []struct {
		status int
		says   string
	}{
		{http.StatusServiceUnavailable, "503"}, {http.StatusUnauthorized, "401"}, {http.StatusForbidden, "403"}, {http.StatusNotFound, "no such repository"},
	} {
		n := r.Issue(rig.Fix)
		issues = append(issues, n)
		r.AwaitRuns(len(issues))
		r.Await(n, "running")
		lift := r.GitHub.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: outage.status})
		r.Until("the outage is recorded", func() bool { return len(r.Events("poll.failed")) > i })
		problem := only(t, "problems", r.Status().Problems)
		contains(t, "the outage", problem.Reason, outage.says)
		equal(t, "it has no start", problem.Since.IsZero(), false)

		r.Release("go-" + strconv.Itoa(n))
		held := r.AwaitSignal(n, "held up", func(s rig.Signal) bool {
			return s.State != "running" || len(s.Unsent) > 0 && strings.Contains(s.Reason, outage.says)
		})
		equal(t, "state", held.State, "running")
		if outage.status == http.StatusNotFound {
			daemon.Kill()
			contains(t, "run --once", onceFails(t, r), outage.says)
			lift()
			r.Once()
		}
		lift()
		r.Await(n, "succeeded")
		r.Until("the outage is over", func() bool { return len(r.Events("poll.recovered")) > i })
	}
	for _, n := range issues {
		equal(t, "the pull request", r.Signal(n).PullState, "draft")
		comment(t, r, n)
	}
	equal(t, "runs", len(r.Runs()), len(issues))
	same(t, "problems", r.Status().Problems)
}

func TestStopDoesNotWaitForAHungRemote(t *testing.T) {
	r := setUp(t, noTests)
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

// One issue meets an obstacle at each step, and none costs it anything.
func TestOnceNamesWhatBlocksIt(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	blockedBy := func(says string, fault githubtest.Fault) {
		t.Helper()
		defer r.GitHub.Inject(fault)()
		contains(t, "run --once", onceFails(t, r), says)
	}
	blockedBy("token", githubtest.Fault{Kind: githubtest.Refuse, Status: http.StatusUnauthorized, Message: "Bad credentials"})
	blockedBy("limit", githubtest.Fault{Kind: githubtest.PrimaryLimit, Wait: time.Hour})
	r.Sentinel("pause")
	contains(t, "run --once", onceFails(t, r), "paused")
	r.Sentinel("resume")
	blockedBy("502", githubtest.Fault{Kind: githubtest.Refuse, Path: "/issues"})
	equal(t, "state, while GitHub does not confirm the issue", r.Signal(n).State, "queued")

	must(t, os.Rename(r.Origin.Dir, r.Origin.Dir+".away"))
	contains(t, "run --once", onceFails(t, r), "origin.git")
	must(t, os.Rename(r.Origin.Dir+".away", r.Origin.Dir))

	// A reaction that keeps failing is given up, and a comment is not.
	r.GitHub.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: http.StatusNotImplemented, Path: "/reactions"})
	blockedBy("502", githubtest.Fault{Kind: githubtest.Refuse, Method: "POST", Path: "/comments"})
	r.Once()
	doneOnce(t, r, n)
}

func TestHopelessWritesBlockNoOthers(t *testing.T) {
	t.Parallel()
	r := rig.NewOn(t, githubtest.Options{Without: githubtest.Drafts}, noTests)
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
