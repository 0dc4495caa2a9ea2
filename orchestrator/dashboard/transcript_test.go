package dashboard_test

import (
	"fmt"
	"strings"
	"testing"

	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard/boardtest"
)

func TestATranscriptStreamsUntilItsRunEnds(t *testing.T) {
	e := boardtest.NewEngine(t)
	id := e.Add(boardtest.Work{Issue: 1, State: core.Running})
	s, path := signIn(t, e), "/api/signals/"+id+"/runs/1/live"
	live := s.listen(path)
	has(t, live.next("lines", ""), "text", "")

	log := transcript(t, e, id)
	fmt.Fprint(log, "one\n")
	has(t, live.next("lines", "one"), "from", "0", "to", "4")
	fmt.Fprint(log, "two\n")
	must(t, e.Submit(t.Context(), core.Ran{About: core.About{Signal: id}, RunEnded: core.RunEnded{Run: core.RunID(id, 1)}, Refusal: "over"}))
	has(t, live.next("lines", "two"), "from", "4", "text", "two\n")
	live.next("end", "8")
	has(t, s.listen(path+"?from=4").next("lines", ""), "text", "two\n")
	has(t, s.listen(path+"?from=99").next("lines", ""), "text", "", "to", "8")
}

func TestGoingBackGivesEveryByteOnce(t *testing.T) {
	e := boardtest.NewEngine(t)
	id := e.Add(boardtest.Work{Issue: 1, State: core.Failed})
	// The middle line is longer than any answer, so it must be cut between characters.
	whole := strings.Repeat("a line\n", 20_000) + strings.Repeat("€", 70_000) + "\n" + strings.Repeat("another\n", 20_000)
	fmt.Fprint(transcript(t, e, id), whole)
	s, run := signIn(t, e), "/api/signals/"+id+"/runs/1"

	part := s.listen(run+"/live").next("lines", "")
	got := part.Get("text").Str
	if !strings.HasPrefix(got, "another\n") || len(got) > 64<<10 {
		t.Errorf("the stream begins with %d bytes, from %.20q", len(got), got)
	}
	for part.Get("from").Int() > 0 {
		part = s.get(run + "/transcript?before=" + part.Get("from").Raw)
		got = part.Get("text").Str + got
	}
	if got != whole {
		t.Errorf("the parts make %d bytes that differ from the file's %d", len(got), len(whole))
	}
}
