package runner

import (
	"io"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/runner/console"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
)

func quietRun(t *testing.T) *run {
	r := newRun(Spec{}, record.Dir(t.TempDir()))
	r.console, r.notices.changed = console.New(io.Discard, io.Discard, nil), func() {}
	return r
}

func TestFloodOfNoticesIsCappedAndHidesNoOthers(t *testing.T) {
	r := quietRun(t)
	for range 3 * maxNoticesOfAKind {
		r.notify(verdict.Notice{Kind: verdict.Noted, Subject: "a\nb", Text: strings.Repeat("é", maxNoticeBytes)})
	}
	r.notify(verdict.Notice{Kind: verdict.Denied})

	all := r.dir.Notices(0)
	if len(all) != maxNoticesOfAKind+2 || len(r.notices.notes()) != maxNoticesOfAKind {
		t.Fatalf("%d notices and %d notes", len(all), len(r.notices.notes()))
	}
	if all[0].Subject != "a b" || len(all[0].Text) != maxNoticeBytes {
		t.Errorf("first notice: %q, %d bytes", all[0].Subject, len(all[0].Text))
	}
	if last := r.dir.Notices(maxNoticesOfAKind); last[0].Kind != verdict.Warned || last[1].Kind != verdict.Denied {
		t.Errorf("last notices: %+v", last)
	}
}

func TestMessagesThatCannotArriveAreRefused(t *testing.T) {
	r := quietRun(t)
	if r.steer("during verification") == nil {
		t.Error("an agent that is not at work took a message")
	}
	r.steerable.Store(true)
	if r.steer(" ") == nil || r.steer(strings.Repeat("x", maxMessageBytes+1)) == nil {
		t.Error("an empty or huge message was taken")
	}
	for range maxWaiting {
		if err := r.steer("hello"); err != nil {
			t.Fatal(err)
		}
	}
	if r.steer("one too many") == nil || len(r.dir.Notices(0)) != maxWaiting {
		t.Error("a message was taken and lost")
	}
}

func TestNoRepairPastTheDeadlineOrTheBudget(t *testing.T) {
	r := quietRun(t)
	r.program.Converses, r.BudgetUSD, r.deadline = true, 1, time.Now().Add(time.Hour)
	if !r.canGoOn() {
		t.Error("no repair, with time and money left")
	}
	if r.account.report(1, verdict.Tokens{}); r.canGoOn() {
		t.Error("a repair with no budget")
	}
	if r.BudgetUSD, r.deadline = 0, time.Now().Add(-time.Second); r.canGoOn() {
		t.Error("a repair past the deadline")
	}
}

func TestSpeedLeavesChecksAMinute(t *testing.T) {
	for _, c := range []struct {
		limit time.Duration
		speed int
		want  time.Duration
	}{{time.Hour, 1, time.Hour}, {time.Hour, 10, 6 * time.Minute}, {time.Hour, 1000, time.Minute}, {time.Second, 1000, time.Second}} {
		s := Spec{Speed: c.speed}
		s.Config.Verifying.Timeout = c.limit
		if got := s.checkLimit(); got != c.want {
			t.Errorf("%s at speed %d is %s, want %s", c.limit, c.speed, got, c.want)
		}
	}
}
