package core_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// stage is the core on a fake clock, with effects that succeed at once.
type stage struct {
	*testing.T
	state *core.State
	rules core.Rules
	now   time.Time
	log   []core.Event

	out []string
	// prefix starts each line of out.
	prefix string
	// names holds what the scenario calls each signal.
	names  map[string]string
	lastID int64
	// polls is all that sources have said, to say again.
	polls []core.Input
	// held keeps "claims", "stops" or a kind of write from being carried out.
	held   map[string]bool
	claims map[string]claim.Record
	// showClaims adds the routine of claims to the output.
	showClaims bool
}

func newStage(t *testing.T) *stage {
	s := &stage{
		T: t, state: core.NewState(), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		names: map[string]string{}, held: map[string]bool{}, claims: map[string]claim.Record{},
		rules: core.Rules{
			Slots:      3,
			Agent:      config.Agent{Harness: config.Claude, Model: "small", Timeout: 30 * time.Minute, Verify: config.Local},
			Escalation: config.Escalation{Enabled: true, Model: "large", Cooldown: 30 * time.Minute, MaxAttempts: 2, TimeoutPct: 150},
			Budget:     config.Budget{AttemptUSD: 10, DailyUSD: 50, DailyAttempts: 200},
			Repos:      map[int64]core.RepoRules{},
			Priced:     func(model string) bool { return model == "priced" },
		},
	}
	for _, repo := range []int64{core.Local, 1, 2, 3} {
		s.rules.Repos[repo] = core.RepoRules{Playbook: playbook}
	}
	return s
}

func playbook(label string) core.Playbook {
	switch label {
	case "replicate":
		return core.Playbook{Proof: verdict.ProveFailure}
	case "docs":
		return core.Playbook{Proof: verdict.ProveChecks, Model: "writer", Timeout: 10 * time.Minute}
	}
	return core.Playbook{Proof: verdict.ProveFix}
}

func (s *stage) set(key, value string) {
	r := &s.rules
	switch key {
	case "slots":
		r.Slots = s.number(value)
	case "slots_of_a":
		r.Repos[1] = core.RepoRules{Slots: s.number(value), Playbook: playbook}
	case "harness":
		r.Agent.Harness = config.Harness(value)
	case "model":
		r.Agent.Model = value
	case "verify":
		r.Agent.Verify = config.Level(value)
	case "escalation":
		r.Escalation.Enabled = value == "on"
	case "escalation_harness":
		r.Escalation.Harness = config.Harness(value)
	case "ladder":
		for rung := range strings.SplitSeq(value, ",") {
			harness, model, _ := strings.Cut(rung, ":")
			r.Escalation.Ladder = append(r.Escalation.Ladder, config.Rung{Harness: config.Harness(harness), Model: model})
		}
	case "cooldown":
		r.Escalation.Cooldown = s.duration(value)
	case "max_attempts":
		r.Escalation.MaxAttempts = s.number(value)
	case "multiplier_pct":
		r.Escalation.TimeoutPct = s.number(value)
	case "daily_usd":
		r.Budget.DailyUSD = float64(s.number(value))
	case "daily_attempts":
		r.Budget.DailyAttempts = s.number(value)
	case "hooks":
		r.Hooks = strings.Split(value, ",")
	case "speed":
		r.Speed = s.number(value)
	case "by_hand":
		r.ByHand = value == "on"
	case "show":
		s.showClaims = value == "claims"
	default:
		s.Fatalf("no setting is called %q", key)
	}
}

func (s *stage) number(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		s.Fatal(err)
	}
	return n
}

func (s *stage) duration(word string) time.Duration {
	d, err := time.ParseDuration(word)
	if err != nil {
		s.Fatal(err)
	}
	return d
}

// subject reads a signal's name: "7" is the fix label on issue 7 of repository
// a, "b:7/docs" names both, "build" is a workflow, and "task" has no repository.
func (s *stage) subject(name string) (id string, repo core.Repository, key sources.Key) {
	rest := name
	if repo.ID = 1; len(name) > 2 && name[1] == ':' {
		repo.ID, rest = int64(name[0]-'a'+1), name[2:]
	}
	issue, label, labelled := strings.Cut(rest, "/")
	if key.Label = label; !labelled {
		key.Label = "fix"
	}
	switch issue {
	case "task":
		repo.ID = core.Local
	case "build":
		key.Source, key.Name = "ci", issue
	default:
		key.Issue = s.number(issue)
	}
	id = core.SignalID(repo.ID, key)
	s.names[id] = name
	return id, repo, key
}

func (s *stage) say(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	for id, name := range s.names {
		line = strings.ReplaceAll(line, id, name)
	}
	s.out = append(s.out, s.prefix+line)
}

func (s *stage) step(in core.Input) {
	events, err := core.Step(s.state, s.rules, in, s.now)
	if err != nil {
		s.say("error: %v", err)
	}
	for _, e := range slices.Concat(events, core.Advance(s.state, s.rules, s.now)) {
		s.log = append(s.log, e)
		s.narrate(e)
	}
}

// settle carries out effects, oldest signal first, until only agents are left.
func (s *stage) settle() {
	s.step(core.Polled{})
	for slices.ContainsFunc(core.Owed(s.state, s.rules, s.now), s.perform) {
	}
}

func (s *stage) perform(effect core.Effect) bool {
	before := s.state.Seq
	switch e := effect.(type) {
	case core.Stop:
		if !s.held["stops"] {
			signal, _ := core.SplitRunID(e.Run)
			s.end(signal, verdict.Verdict{Outcome: verdict.Cancelled})
		}
	case core.Take:
		if !s.held["claims"] {
			s.step(s.take(e.Signal, e.Want))
		}
	case core.Send:
		if !s.held[string(e.Write.Kind)] {
			s.send(e)
		}
	case core.Notification:
		if !s.held[e.Hook] {
			s.say("%s hears of %s", e.Hook, e.Signal+e.Pause)
			s.step(core.Notified{NotificationEnded: core.NotificationEnded{Notification: e.Seq}})
		}
	}
	return s.state.Seq > before
}

func (s *stage) take(signal string, want core.Want) core.Claimed {
	result, next := s.claims[signal].Take("ann", want.Want, s.now)
	s.keep(signal, next)
	return want.Answer(signal, result)
}

func (s *stage) keep(signal string, next *claim.Record) {
	if next != nil {
		s.claims[signal] = *next
	}
}

func (s *stage) send(e core.Send) {
	about, sig := core.About{Signal: e.Signal}, s.state.Signals[e.Signal]
	if e.Write.Claimed {
		if claimed := s.take(e.Signal, e.Want); !claimed.Claim.Mine {
			s.step(claimed)
			s.step(core.Unsendable{About: about, WriteAbandoned: core.WriteAbandoned{Write: e.Write.Seq}})
			return
		}
	}
	done := core.WriteDone{Write: e.Write.Seq}
	switch e.Write.Kind {
	case core.Push, core.Deliver:
		done.Head = e.Write.Head
	case core.FinishClaim:
		s.keep(e.Signal, s.claims[e.Signal].Finish("ann", e.Write.Ending))
	case core.Unskip:
		done.Head = core.Head{Branch: e.Write.Head.Branch, Commit: "unskipped"}
	case core.OpenPull:
		if done.Pull = sig.Pull; !sig.Pull.Open() {
			done.Pull = core.Pull{Number: 100 + sig.Issue, Draft: true}
		}
	}
	s.step(core.Sent{About: about, WriteDone: done})
}

func (s *stage) end(signal string, v verdict.Verdict) {
	sig := s.state.Signals[signal]
	if sig == nil || sig.Live == nil {
		s.Fatalf("%s is not running", s.names[signal])
	}
	ended := core.RunEnded{Run: sig.Live.ID, Verdict: v}
	if v.Outcome == verdict.Succeeded {
		ended.Head = core.Head{Branch: signal, Commit: sig.Live.ID, SkipsCI: !sig.WatchesCI(sig.Live.Level)}
	}
	s.step(core.Ran{About: core.About{Signal: signal}, RunEnded: ended})
}
