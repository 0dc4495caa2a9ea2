package core_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

func (s *stage) command(verb string, args []string) {
	switch verb {
	case "set":
		for _, setting := range args {
			key, value, _ := strings.Cut(setting, "=")
			s.set(key, value)
		}
	case "hold", "release":
		s.held[args[0]] = verb == "hold"
	case "wait":
		s.wait(s.duration(args[0]))
	case "jump":
		s.now = s.now.Add(s.duration(args[0]))
	case "label":
		s.label(args)
	case "poll":
		s.poll()
	case "pause", "resume":
		s.step(core.SetPaused{Paused: verb == "pause"})
	case "restart":
		s.step(core.Started{})
	case "interrupt":
		s.rules.Closed = true
		s.step(core.Interrupt{})
	case "capacity":
		s.step(core.Capacity{Lacking: strings.Join(args, " ")})
	case "outage":
		s.step(core.PollEnded{Failure: strings.Join(args, " ")})
	case "connect":
		s.step(core.Connected{Repo: core.Repository{ID: int64(s.number(args[0])), Name: args[1]}, Owner: "ann"})
	case "once":
		soon, blocked := core.Stalled(s.state, s.rules, s.now)
		s.say("a single pass %s", map[bool]string{true: "waits", false: "ends: " + cmp.Or(blocked, "done")}[soon])
	default:
		s.commandOn(args[0], verb, append(args[1:], "", ""))
	}
}

// commandOn is for the commands that name a signal.
func (s *stage) commandOn(name, verb string, args []string) {
	id, repo, key := s.subject(name)
	about, sig := core.About{Signal: id}, s.state.Signals[id]
	switch verb {
	case "unlabel":
		if slices.Contains(core.Labelled(s.state, repo.ID), key) {
			s.step(core.Polled{Repo: repo, Batch: sources.Batch{Gone: []sources.Gone{{Key: key, Reason: "the label was removed"}}}})
		}
	case "refused":
		s.trigger(repo, sources.Trigger{Key: key, Refusal: "no write access"})
	case "unchecked":
		s.step(core.Polled{Repo: repo, Batch: sources.Batch{Triggers: []sources.Trigger{{Key: key, EventID: s.lastID + 1, Waiting: "GitHub is down"}}}})
	case "red":
		s.trigger(repo, sources.Trigger{Key: key, Revision: args[0], Yields: true})
	case "comment":
		s.comment(repo, key, args[0])
	case "pass":
		s.end(id, verdict.Verdict{Outcome: verdict.Succeeded, CostUSD: s.dollars(args)})
	case "fail":
		outcome := cmp.Or(strings.Trim(args[0], "$0123456789"), "gave_up")
		s.end(id, verdict.Verdict{Outcome: verdict.Outcome(outcome), Reason: outcome, CostUSD: s.dollars(args)})
	case "fault":
		v := verdict.Verdict{Outcome: verdict.Infrastructure, Fault: verdict.Fault(args[0]), Reason: args[0], CostUSD: s.dollars(args)}
		if args[1] == "for" {
			v.RetryAt = s.now.Add(s.duration(args[2]))
		}
		s.end(id, v)
	case "ci":
		commit := sig.Head.Commit
		if args[1] == "earlier" {
			commit = "earlier"
		}
		s.step(core.CISeen{About: about, Commit: commit, Outcome: core.CIOutcome(args[0]), Conflict: args[1] == "conflict", Failed: []string{"unit"}})
	case "pull":
		pull := core.Pull{Number: sig.Pull.Number, Draft: args[0] == "draft", Closed: args[0] == "closed", Merged: args[0] == "merged"}
		s.step(core.PullSeen{About: about, Commit: sig.Head.Commit, Pull: pull})
	case "review":
		s.lastID++
		s.tell(core.Reviewed{About: about, After: sig.LastReview, Review: s.lastID})
	case "reject":
		abandoned := core.WriteAbandoned{Write: sig.Outbox[0].Seq, Reason: "rejected"}
		s.step(core.Unsendable{About: about, WriteAbandoned: abandoned, Moved: args[0] == "moved"})
	case "found":
		s.step(core.Sent{About: about, WriteDone: core.WriteDone{Write: sig.Outbox[0].Seq, Pull: core.Pull{Number: sig.Pull.Number, Closed: true}}})
	case "delay":
		s.step(core.Delayed{About: about, Reason: args[0]})
	case "rival":
		s.rival(id, key.Issue, args[0])
	case "retry":
		s.step(core.Retry{About: about, Steal: args[0] == "--steal"})
	case "cancel":
		s.step(core.Cancel{About: about})
	case "kickoff":
		s.step(core.Kickoff{About: about, Repo: repo, Trigger: sources.Trigger{Key: key}, Manual: core.Manual{Model: args[0]}})
	case "status":
		s.say("%s is %s", id, withReason(string(sig.Phase), sig.Reason))
	case "reviews":
		s.say("%s is followed on #%d, after review %d", id, sig.Pull.Number, sig.LastReview)
	case "owed":
		attended := slices.ContainsFunc(core.Owed(s.state, s.rules, s.now), func(e core.Effect) bool { return e.Key() == "run "+sig.Live.ID })
		s.say("%s may be launched: %t", id, attended)
	default:
		s.Fatalf("no command is called %q", verb)
	}
}

// wait sleeps as the engine does, from one alarm to the next.
func (s *stage) wait(d time.Duration) {
	start, end := s.now, s.now.Add(d)
	for {
		wake := core.Wake(s.state, s.rules, s.now)
		if wake.IsZero() || wake.After(end) {
			s.now, s.prefix = end, ""
			return
		}
		s.now, s.prefix = wake, "+"+brief(wake.Sub(start))+" "
		s.settle()
	}
}

// label applies labels in the order given, and has one poll find them in reverse.
func (s *stage) label(names []string) {
	batches := map[core.Repository][]sources.Trigger{}
	for _, name := range names {
		_, repo, key := s.subject(name)
		s.lastID++
		batches[repo] = slices.Insert(batches[repo], 0, sources.Trigger{Key: key, EventID: s.lastID, At: s.now})
	}
	for _, repo := range slices.SortedFunc(maps.Keys(batches), func(a, b core.Repository) int { return cmp.Compare(a.ID, b.ID) }) {
		s.tell(core.Polled{Repo: repo, Batch: sources.Batch{Triggers: batches[repo]}})
	}
}

func (s *stage) trigger(repo core.Repository, t sources.Trigger) {
	s.lastID++
	t.EventID, t.At = s.lastID, s.now
	s.tell(core.Polled{Repo: repo, Batch: sources.Batch{Triggers: []sources.Trigger{t}}})
}

func (s *stage) comment(repo core.Repository, key sources.Key, word string) {
	if word == "start" {
		key.Source = "comment"
		s.trigger(repo, sources.Trigger{Key: key})
		return
	}
	s.lastID++
	signals := slices.DeleteFunc(slices.Collect(maps.Values(s.state.Signals)), func(sig *core.Signal) bool { return sig.Issue != key.Issue })
	slices.SortFunc(signals, func(a, b *core.Signal) int { return cmp.Compare(a.ID, b.ID) })
	for _, order := range core.Orders(sources.Command{ID: s.lastID, Issue: key.Issue, Verb: sources.Verb(word), Actor: "wren", At: s.now}, repo.ID, signals) {
		s.tell(order)
	}
}

func (s *stage) tell(in core.Input) {
	s.polls = append(s.polls, in)
	s.step(in)
}

// poll repeats all that has been told, and looks at other sentinels' claims.
func (s *stage) poll() {
	for _, in := range s.polls {
		s.step(in)
	}
	for _, look := range core.Looks(s.state, s.rules, s.now) {
		if look.Want != nil {
			s.step(s.take(look.Signal, *look.Want))
		}
	}
}

// rival says what another sentinel has done about the newest trigger or review,
// or else about the next one: "holds", "left", "answered", or how it ended the round.
func (s *stage) rival(id string, issue int, deed string) {
	ending := claim.Ending{Work: claim.Work{Event: max(s.lastID, 1), At: s.now}, Outcome: deed}
	switch deed {
	case "left":
		delete(s.claims, id)
		return
	case "succeeded":
		ending.Pull = 100 + issue
	case "replaced":
		ending.Pull, ending.Outcome = 200+issue, "succeeded"
	case "answered":
		ending = s.claims[id].Finished.Ending
		ending.Review, ending.LastReview = ending.Review+1, s.lastID
	}
	_, held := s.claims[id].Take("bob", claim.Want{Work: ending.Work, Period: time.Hour, Force: true}, s.now)
	if s.keep(id, held); deed != "holds" {
		s.keep(id, s.claims[id].Finish("bob", ending))
	}
}

func (s *stage) dollars(args []string) float64 {
	for _, arg := range args {
		if amount, ok := strings.CutPrefix(arg, "$"); ok {
			return float64(s.number(amount))
		}
	}
	return 0
}
