package main

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
	"sentinel/sources/github/githubtest"
)

func awaitNoPanes(r *rig.Rig) {
	r.Until("every pane is gone", func() bool { return len(r.Tmux("list-sessions")) == 0 })
}

// doneOnce checks that the only issue had one agent, pull request and comment.
func doneOnce(t *testing.T, r *rig.Rig, n int) {
	t.Helper()
	same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
	equal(t, "runs", len(r.Runs()), 1)
	same(t, "branches", branches(r), pull(t, r).Head)
	comment(t, r, n)
	r.Sentinel("ledger", "verify")
}

func TestLiveAgentIsAdoptedAndEndedOneCollected(t *testing.T) {
	r := setUp(t)
	r.Agent(`gate "git push -f"; hold go; gate "git reset --hard"; fix`)
	n := r.Issue(rig.Fix)
	daemon := r.Start()
	r.AwaitRuns(1)
	daemon.Kill()
	equal(t, "state with no daemon", r.Signal(n).State, "running")

	daemon = r.Start()
	awaitPolls(r, 2)
	must(t, daemon.Signal(syscall.SIGTERM))
	must(t, daemon.Wait())
	r.Release("go")
	awaitNoPanes(r)
	r.Once()
	doneOnce(t, r, n)
	equal(t, "denials", len(r.Events("run.denied")), 2)
}

func TestLostRunCostsNoAttempt(t *testing.T) {
	t.Parallel()
	for victim, pid := range map[string]string{"runner": "#{pane_pid}", "tmux": "#{pid}", "machine": "#{pane_pid}"} {
		t.Run(victim, func(t *testing.T) {
			r := setUp(t)
			r.Agent("hold never")
			n := r.Issue(rig.Fix)
			daemon := r.Start()
			r.AwaitRuns(1)
			r.Agent("fix")
			id, err := strconv.Atoi(only(t, "panes", r.Tmux("list-panes", "-a", "-F", pid)))
			must(t, err)
			if victim == "machine" {
				daemon.Kill()
			}
			must(t, syscall.Kill(id, syscall.SIGKILL))
			if victim == "machine" {
				r.Start()
			}

			same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
			same(t, "runs", r.Runs(), rig.Run{Issue: n, Attempt: 1, Model: "junior"}, rig.Run{Issue: n, Attempt: 1, Model: "junior"})
			comment(t, r, n)
			awaitNoPanes(r)
		})
	}
}

// Each write is carried out just after the daemon that asked for it has died.
func TestKilledWithEachWriteInFlight(t *testing.T) {
	r := setUp(t)
	arrived, killed := make(chan struct{}), make(chan struct{})
	interrupt := func() {
		select {
		case arrived <- struct{}{}:
			<-killed
		case <-t.Context().Done():
		}
	}
	for _, path := range []string{"/reactions", "/pulls", "/comments"} {
		r.GitHub.Inject(githubtest.Fault{Method: "POST", Path: path, Times: 1, Kind: githubtest.LostReply, Before: interrupt})
	}
	var pushes atomic.Int32
	r.Checkout.Git("remote", "set-url", "origin", r.Origin.Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		if gittest.IsPush(req) && pushes.Add(1) <= 3 {
			gittest.LoseReply(w, req, git)
			interrupt()
			return
		}
		git.ServeHTTP(w, req)
	}))
	n := r.Issue(rig.Fix)
	for range 6 {
		daemon := r.Start()
		r.Until("a write is in flight", func() bool {
			select {
			case <-arrived:
				return true
			default:
				return false
			}
		})
		daemon.Kill()
		killed <- struct{}{}
	}
	r.Once()
	doneOnce(t, r, n)
}

func TestWorkWithdrawnWhileTheDaemonWasDownIsDropped(t *testing.T) {
	r := setUp(t, `{"sentinel.max_concurrent_agents": 1}`)
	r.Agent("hold go; fix")
	ended, queued := r.Issue(rig.Fix), r.Issue(rig.Fix)
	daemon := r.Start()
	r.AwaitRuns(1)
	r.Await(queued, "queued")
	daemon.Kill()
	r.GitHub.Unlabel(ended, rig.Fix)
	r.GitHub.CloseIssue(queued)
	r.Release("go")
	awaitNoPanes(r)

	// The first poll is slow: it takes as long as a run would, were one begun.
	polled := time.Now().Add(3 * time.Second)
	r.GitHub.Inject(githubtest.Fault{Method: "GET", Path: "/issues?", Before: func() { time.Sleep(time.Until(polled)) }})
	r.Once()
	same(t, "states", []string{r.Signal(ended).State, r.Signal(queued).State}, "cancelled", "cancelled")
	equal(t, "runs", len(r.Runs()), 1)
	equal(t, "pull requests", len(r.GitHub.Pulls()), 0)
}
