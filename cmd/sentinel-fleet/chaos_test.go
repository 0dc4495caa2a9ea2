package main_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"sentinel/cmd/internal/rig"
)

func TestEverySignalSettlesThroughKills(t *testing.T) {
	t.Parallel()
	temporal := newServer(t)
	s := newSite(t, temporal, `{"sentinel.max_concurrent_agents": 3}`)
	s.Speed = 200
	s.Agent("hold go; fix")
	issues := []int{s.Issue(rig.Fix), s.Issue(rig.Fix), s.Issue(rig.Fix)}

	daemon := s.daemon()
	s.awaitProblem("cannot be reached")
	s.Await(issues[2], "queued")
	workers := map[string]*worker{}
	for _, name := range []string{"ash", "birch", "cedar"} {
		workers[name] = s.worker(name, 1).start()
	}
	workers["ash"].await("cannot be reached")
	temporal.start()
	s.AwaitRuns(3)

	// The cancelled run frees a slot for the one that is lost.
	victim := workers[s.placed(issues[0])]
	cancelled := workers[s.placed(issues[1])]
	victim.process.Kill()
	s.Sentinel("cancel", strconv.Itoa(issues[1]))
	s.Await(issues[1], "cancelled")
	s.Until("the cancelled agent is gone", func() bool { return cancelled.agents() == 0 || len(s.Runs()) > 3 })
	s.AwaitRuns(4)
	s.contains(fmt.Sprint(s.Events()), "worker "+victim.name+": no heartbeat came in time")

	// A worker that comes back stops the agent that it left.
	if victim.agents() != 1 {
		t.Fatal("the killed worker left no agent")
	}
	orphan := victim.Tmux("list-sessions", "-F", "#{session_name}")[0]
	victim.start().await("taking runs")
	s.Until("the orphan is gone", func() bool { return !slices.Contains(victim.Tmux("list-sessions", "-F", "#{session_name}"), orphan) })

	daemon.Kill()
	s.daemon()
	s.Until("the daemon is back", func() bool { return s.Status().Daemon != nil })

	// Cut off for longer than its lease, a worker stops its agents.
	temporal.kill()
	for _, w := range workers {
		s.Until(w.name+" has no agent", func() bool { return w.agents() == 0 })
	}
	temporal.start()
	s.Release("go")
	s.Sentinel("retry", strconv.Itoa(issues[1]))

	for _, issue := range issues {
		if signal := s.Await(issue, "succeeded"); len(signal.Attempts) != 1 || signal.Evidence != "proven" {
			t.Errorf("issue %d: want one proven attempt, got %+v", issue, signal)
		}
	}
	if pulls := s.GitHub.Pulls(); len(pulls) != len(issues) {
		t.Errorf("want a pull request for each issue, got %+v", pulls)
	}
}
