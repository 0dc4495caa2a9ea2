package core_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// recall plays commands that concern one signal, and folds its events.
func (s *stage) recall(commands ...string) core.History {
	for _, c := range commands {
		words := strings.Fields(c)
		s.command(words[0], words[1:])
		s.settle()
	}
	return core.Recall(slices.DeleteFunc(slices.Clone(s.log), func(e core.Event) bool { return e.Signal == "" }))
}

func TestARetryWorksFromTheApprovedText(t *testing.T) {
	s := newStage(t)
	h := s.recall("hold stops", "label 1", "refused 1", "cancel 1",
		"release stops", "retry 1")
	if h.Signal.Round.Number != 2 || h.Trigger.EventID != 1 || h.Trigger.Refusal != "" {
		t.Errorf("round %d works from %+v", h.Signal.Round.Number, h.Trigger)
	}
}

func TestTheNextRunLearnsOnlyFromTaskFailures(t *testing.T) {
	s := newStage(t)
	h := s.recall("set cooldown=0s max_attempts=3", "label 1", "fail 1 timed_out",
		"fault 1 outage", "wait 1m")
	if got := h.Failures(); len(h.Runs) != 2 || len(got) != 1 || got[0].Outcome != verdict.TimedOut {
		t.Errorf("%d runs, failures %+v", len(h.Runs), got)
	}
	if got := s.recall("pass 1").Failures(); got != nil {
		t.Errorf("after a success: %+v", got)
	}
	if got := s.recall("label 1").Runs; got != nil {
		t.Errorf("a new round has the runs %+v", got)
	}
}

func TestSignalIDs(t *testing.T) {
	fix := sources.Key{Issue: 7, Label: "agent-todo: Fix"}
	id := core.SignalID(1, fix)
	if spoken := core.SignalID(1, sources.Key{Issue: 7, Label: "AGENT-TODO: fix", Source: "comment"}); spoken != id {
		t.Errorf("a comment makes %s, and its label %s", spoken, id)
	}
	ids := []string{id, core.SignalID(2, fix)}
	for _, key := range []sources.Key{
		{Issue: 7, Label: "other: fix"}, {Issue: 7, Label: "修正"}, {Issue: 7, Label: "../../a b;$(c) and a good deal more than fits"},
		{Source: "ci", Name: "Build / Test"}, {Source: "ci", Name: "Build & Test"},
	} {
		ids = append(ids, core.SignalID(1, key))
	}
	suitable := regexp.MustCompile(`^(7|ci)-([a-z0-9-]{0,19}[a-z0-9]-)?[0-9a-f]{8}$`)
	for i, id := range ids {
		if !suitable.MatchString(id) || slices.Index(ids, id) != i {
			t.Errorf("%q is taken, or does not suit a branch", id)
		}
	}
}
