package main

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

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
	r := setUp(t, noTests)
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

func TestLostRunsCostNoAttempt(t *testing.T) {
	r := setUp(t, noTests)
	r.Agent(`[ "$(wc -l <"$SHARED/runs")" -gt 3 ] || hold never; fix`)
	n := r.Issue(rig.Fix)
	daemon := r.Start()
	kill := func(run int, pid string) {
		r.AwaitRuns(run)
		var pids []string
		r.Until("only this run has a pane", func() bool { pids = r.Tmux("list-panes", "-a", "-F", pid); return len(pids) == 1 })
		id, err := strconv.Atoi(pids[0])
		must(t, err)
		must(t, syscall.Kill(id, syscall.SIGKILL))
	}
	const runner, tmux = "#{pane_pid}", "#{pid}"
	kill(1, runner)
	kill(2, tmux)
	// A reboot takes the daemon too.
	r.AwaitRuns(3)
	daemon.Kill()
	kill(3, runner)
	r.Start()

	same(t, "attempts", outcomes(r.Await(n, "succeeded")), "succeeded")
	same(t, "runs", r.Runs(), slices.Repeat([]rig.Run{{Issue: n, Attempt: 1, Model: "junior"}}, 4)...)
	comment(t, r, n)
	awaitNoPanes(r)
}

// Each write is carried out, and the daemon that asked for it dies unanswered.
func TestKilledWithEachWriteInFlight(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	// A write sends the path of its POST, if that has yet to be carried out.
	arrived, killed := make(chan string), make(chan struct{})
	interrupt := func(path string) {
		select {
		case arrived <- path:
			<-killed
		case <-t.Context().Done():
		}
	}
	for _, path := range []string{"/reactions", "/pulls", "/comments"} {
		r.GitHub.Inject(githubtest.Fault{Method: "POST", Path: path, Times: 1, Kind: githubtest.LostReply, Before: func() { interrupt(path) }})
	}
	// The pushes are the claim's, the branch's, and that which ends the claim.
	var pushes sync.Map
	r.Checkout.Git("remote", "set-url", "origin", r.Origin.Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		if gittest.IsPush(req) {
			body, _ := io.ReadAll(req.Body)
			req.Body = io.NopCloser(bytes.NewReader(body))
			branch := bytes.Contains(body, []byte(" refs/heads/"))
			if _, met := pushes.LoadOrStore([2]bool{branch, !branch && len(r.GitHub.Comments(n)) > 0}, true); !met {
				gittest.LoseReply(w, req, git)
				interrupt("")
				return
			}
		}
		git.ServeHTTP(w, req)
	}))
	for range 6 {
		daemon := r.Start()
		var path string
		r.Until("a write is in flight", func() bool {
			select {
			case path = <-arrived:
				return true
			default:
				return false
			}
		})
		daemon.Kill()
		killed <- struct{}{}
		r.Until("GitHub is done with it", func() bool {
			return path == "" || slices.ContainsFunc(r.GitHub.Requests(), func(req githubtest.Request) bool {
				return req.Method == http.MethodPost && strings.HasSuffix(req.Path, path)
			})
		})
	}
	r.Once()
	doneOnce(t, r, n)
}

func TestWorkWithdrawnWhileTheDaemonWasDownIsDropped(t *testing.T) {
	r := setUp(t, noTests, `{"sentinel.max_concurrent_agents": 1}`)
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

	// No poll gets an answer, so each issue itself must be asked.
	r.GitHub.Inject(githubtest.Fault{Method: "GET", Path: "/issues?", Kind: githubtest.Hang})
	r.Start()
	r.Await(ended, "cancelled")
	r.Await(queued, "cancelled")
	equal(t, "runs", len(r.Runs()), 1)
	equal(t, "pull requests", len(r.GitHub.Pulls()), 0)
}
