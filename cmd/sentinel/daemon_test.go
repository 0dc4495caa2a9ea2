package main

import (
	"net/http"
	"slices"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/sources/github/githubtest"
)

func TestDetachWaitsForGitHubsFirstAnswer(t *testing.T) {
	r := setUp(t)
	answer := make(chan struct{})
	r.GitHub.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: http.StatusUnauthorized, Before: func() {
		select {
		case <-answer:
		case <-t.Context().Done():
		}
	}})
	detach := r.Start("--detach")
	dashboardLink(r)
	r.Status() // by when it would have taken the daemon for sound
	close(answer)
	equal(t, "it failed", detach.Wait() != nil, true)
	contains(t, "its message", detach.Output(), "did not start", "token")
}

func TestOneOfManyDaemonsWins(t *testing.T) {
	r := setUp(t, noTests)
	n := r.Issue(rig.Fix)
	daemons := []*rig.Process{r.Start(), r.Start(), r.Start(), r.Start()}
	r.Until("one daemon is left", func() bool {
		return len(slices.DeleteFunc(slices.Clone(daemons), (*rig.Process).Exited)) == 1
	})
	doneOnce(t, r, n)
	for _, daemon := range daemons {
		if daemon.Exited() {
			contains(t, "a loser", daemon.Output(), "already running")
		}
	}
}
