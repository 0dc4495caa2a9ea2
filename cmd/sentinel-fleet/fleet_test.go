package main_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/git/gittest"
)

// The scenarios share a server, and mostly wait, so all run at once.
func TestFleet(t *testing.T) {
	t.Parallel()
	temporal := newServer(t).start()
	var all sync.WaitGroup
	for name, scenario := range map[string]func(*site, *server){
		"steering and draining":   steeringAndDraining,
		"adoption":                adoption,
		"secrets":                 secrets,
		"seed":                    seed,
		"task":                    task,
		"sizes":                   sizes,
		"cancel with no worker":   cancelWithNoWorker,
		"worker cannot read repo": workerCannotRead,
	} {
		all.Go(func() { t.Run(name, func(t *testing.T) { scenario(newSite(t, temporal), temporal) }) })
	}
	all.Wait()
}

func steeringAndDraining(s *site, _ *server) {
	s.Agent(`echo "at work"; gate "git push -f"; until [ -s "$SENTINEL_INBOX" ]; do sleep 0.1; done; cat "$SENTINEL_INBOX"; hold go; fix`)
	first := s.Issue(rig.Fix)
	s.daemon()
	s.awaitProblem("no worker is polling")
	s.Await(first, "queued")

	w := s.worker("ash", 2).start()
	s.awaitLog(first, "at work")
	s.contains(s.placed(first), "ash")
	s.contains(s.Sentinel("status"), "ash")
	s.say(first, "look in notes")
	s.awaitLog(first, "look in notes")

	_ = w.process.Signal(syscall.SIGTERM)
	w.await("draining")
	s.Release("go")
	s.Await(first, "succeeded")
	if err := w.process.Wait(); err != nil || len(s.Runs()) != 1 {
		s.t.Errorf("want one run and a clean exit, got %v and %v", s.Runs(), err)
	}
	s.contains(s.Sentinel("logs", strconv.Itoa(first)), "On worker ash.", "Outcome: succeeded")
	s.contains(fmt.Sprint(s.Events()), "git push", "look in notes")
}

// A run goes on, and ends, while no daemon is up.
func adoption(s *site, _ *server) {
	s.Agent(`echo "before"; hold go; echo "after"; fix`)
	issue, w, daemon := s.Issue(rig.Fix), s.worker("ash", 1).start(), s.daemon()
	s.awaitLog(issue, "before")
	daemon.Kill()
	s.Release("go")
	w.await("run ended")
	s.daemon()
	s.Await(issue, "succeeded")
	log := s.Sentinel("logs", strconv.Itoa(issue))
	if strings.Count(log, "before\n") != 1 || strings.Count(log, "after\n") != 1 || len(s.Runs()) != 1 {
		s.t.Errorf("want one run with each line once, got %v and:\n%s", s.Runs(), log)
	}
}

func secrets(s *site, temporal *server) {
	const daemons, workers, variable = "mcp-key-of-the-daemon-1234", "mcp-key-of-the-worker-5678", "registry-token-of-the-worker-90"
	servers := func(key string) gittest.Files {
		return gittest.Files{".mcp.json": fmt.Sprintf(`{"mcpServers": {"docs": {"command": "docs", "env": {"DOCS_KEY": %q}}}}`, key)}
	}
	s.Configure(`{"kickoff.allowed_tools": ["mcp__docs"], "sandbox.env": ["REGISTRY_TOKEN"], "sentinel.escalation.enabled": false}`)
	s.Checkout.Write(servers(daemons))
	s.Env = append(s.Env, "REGISTRY_TOKEN=registry-token-of-the-daemon-12")
	w := s.worker("ash", 1)
	w.Checkout.Write(servers(workers))
	w.Env = append(w.Env, "REGISTRY_TOKEN="+variable)
	s.Agent(`echo "token $REGISTRY_TOKEN, key ` + workers + `"; hold go; fix; echo "$REGISTRY_TOKEN" >notes/leak`)
	issue := s.Issue(rig.Fix)
	w.start()
	s.daemon()
	s.awaitLog(issue, "token [REDACTED], key [REDACTED]")
	s.say(issue, "use "+s.GitHub.Token)
	s.awaitLog(issue, "use [REDACTED]")
	spec := must(filepath.Glob(filepath.Join(w.State, "runs", "*", "spec.json")))[0]
	s.contains(string(must(os.ReadFile(spec))), workers)
	s.Release("go")
	s.AwaitSignal(issue, "refused", func(signal rig.Signal) bool { return strings.Contains(signal.Reason, "secret") })
	s.contains(s.Sentinel("logs", strconv.Itoa(issue)), "The work stays on worker ash")

	history := temporal.history(s.workflow(strconv.Itoa(issue)))
	s.contains(string(history), "The note for this issue should say fixed.", "token [REDACTED]", "use [REDACTED]")
	for _, private := range []string{daemons, workers, variable, "registry-token-of-the-daemon", s.GitHub.Token, s.Checkout.Dir, s.State, `"bundle"`} {
		if bytes.Contains(history, []byte(private)) {
			s.t.Errorf("the history holds %q", private)
		}
	}
}

// A proven test reaches the worker although its branch is gone from the origin.
func seed(s *site, _ *server) {
	s.Agent("replicate")
	issue := s.Issue(rig.Replicate)
	first := s.worker("ash", 1).start()
	s.daemon()
	s.Origin.Git("branch", "-D", s.Await(issue, "succeeded").Branch)
	_ = first.process.Signal(syscall.SIGTERM)
	_ = first.process.Wait()

	s.Agent(`test -f "tests/issue_$SENTINEL_ISSUE.sh" && repair`)
	s.worker("birch", 1).start()
	s.GitHub.Label(issue, rig.Fix)
	signal := s.AwaitSignal(issue, "fixed", func(signal rig.Signal) bool { return signal.Label == rig.Fix && signal.State == "succeeded" })
	s.contains(signal.Evidence, "proven")
}

// A task starts from a commit that was never pushed, and that needs several
// pieces. Its first run is lost, which uses no attempt.
func task(s *site, temporal *server) {
	w := s.worker("ash", 1).start()
	s.Checkout.Write(gittest.Files{"notes/draft": noise(600 << 10)})
	s.Checkout.Git("add", "notes")
	s.Checkout.Git("commit", "-qm", "Draft")
	s.Agent("hold go; test -s notes/draft && echo more >>notes/README")
	w.await("taking runs")
	kickoff := s.Background(fleetCommand(s.Rig, "kickoff", "Add a line", "--speed", strconv.Itoa(s.Speed)))
	s.AwaitRuns(1)
	if err := temporal.client.TerminateWorkflow(s.t.Context(), s.workflow("task"), "", "by hand"); err != nil {
		s.t.Fatal(err)
	}
	w.await("run lost; its agent is stopped")
	s.Release("go")
	if err := kickoff.Wait(); err != nil {
		s.t.Fatal(err)
	}
	signal := s.Status().Signals[0]
	if len(signal.Attempts) != 1 {
		s.t.Errorf("the lost run used an attempt: %+v", signal)
	}
	s.contains(s.Checkout.Git("show", signal.Branch+":notes/README"), "more")
}

func sizes(s *site, _ *server) {
	s.Configure(`{"sentinel.verification.max_change_kb": 100000, "sentinel.escalation.enabled": false}`)
	s.Agent(`fix; head -c $((SENTINEL_ISSUE == 1 ? 600000 : 17500000)) /dev/urandom >notes/data`)
	fits, over := s.Issue(rig.Fix), s.Issue(rig.Fix)
	s.worker("ash", 2).start()
	s.daemon()
	s.contains(s.Origin.Git("cat-file", "-s", s.Await(fits, "succeeded").Branch+":notes/data"), "600000")
	s.AwaitSignal(over, "too large", func(signal rig.Signal) bool { return strings.Contains(signal.Reason, "a fleet carries 16") })
}

// Temporal still lists the only worker, which is full.
func cancelWithNoWorker(s *site, temporal *server) {
	s.Agent("hold go; fix")
	running := s.Issue(rig.Fix)
	w := s.worker("ash", 1).start()
	s.daemon()
	s.placed(running)
	waiting := s.Issue(rig.Fix)
	workflow := s.workflow(strconv.Itoa(waiting))
	s.Until("the second run is queued in Temporal", func() bool {
		_, err := os.Stat(filepath.Join(s.State, "runs", strings.Split(workflow, ".")[0], "started"))
		return err == nil
	})
	s.awaitProblem("all are full")
	out, _ := s.Try("say", strconv.Itoa(waiting), "hello")
	s.contains(out, "no worker has taken the run yet")
	s.Sentinel("cancel", strconv.Itoa(waiting))
	s.Until("the waiting workflow has ended", func() bool { return temporal.ended(workflow) })

	s.Sentinel("stop", "--now")
	w.await("outcome=cancelled")
	if len(s.Runs()) != 1 {
		s.t.Errorf("want one agent, got %v", s.Runs())
	}
}

func workerCannotRead(s *site, _ *server) {
	w := s.worker("ash", 1)
	w.Checkout.Git("config", "url."+filepath.Join(w.Home, "nowhere")+".insteadOf", s.Origin.Dir)
	w.start()
	issue := s.Issue(rig.Fix)
	s.daemon()
	signal := s.AwaitSignal(issue, "let down", func(signal rig.Signal) bool { return strings.Contains(signal.Reason, "read access") })
	s.contains(signal.Reason, "worker ash: fetching from origin")
}

// noise does not compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}
