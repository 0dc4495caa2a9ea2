package claim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sentinel/dispatch/claim"
)

const period = 15 * time.Minute

func minute(n int) time.Time { return time.Date(2030, 1, 1, 0, n, 0, 0, time.UTC) }

// label is the work of the event with this number, which came at that minute.
func label(event int) claim.Work { return claim.Work{Event: int64(event), At: minute(event)} }

// command is work asked for at a minute, by a sentinel that had heard of an event.
func command(event, at int) claim.Work {
	return claim.Work{Event: int64(event), At: minute(at), Again: minute(at)}
}

func review(w claim.Work, n int) claim.Work {
	w.Review = n
	return w
}

type remote struct {
	*testing.T
	claim.Record
	now time.Time
}

func (r *remote) take(me string, w claim.Want, want string) claim.Result {
	r.Helper()
	w.Period = period
	result, next := r.Take(me, w, r.now)
	if next != nil {
		r.Record = *next
	}
	if got := strings.TrimSpace(fmt.Sprint(result.State, " ", result.Holder)); got != want {
		r.Fatalf("%s wants %+v: got %q, want %q", me, w, got, want)
	}
	return result
}

func (r *remote) finish(me string, e claim.Ending) {
	if next := r.Finish(me, e); next != nil {
		r.Record = *next
	}
}

func TestWhatFinishedWorkCovers(t *testing.T) {
	for name, c := range map[string]struct {
		done, next claim.Work
		want       string
	}{
		"the same label":                          {label(5), label(5), "finished ann"},
		"an earlier label":                        {label(5), label(4), "finished ann"},
		"a later label":                           {command(5, 5), label(6), "mine bob"},
		"a command":                               {label(5), command(5, 20), "mine bob"},
		"the same command":                        {command(5, 20), command(5, 20), "finished ann"},
		"the same command, heard after a label":   {command(0, 20), command(5, 20), "finished ann"},
		"the same command, with a label missed":   {command(5, 20), command(0, 20), "finished ann"},
		"a new command, with a label missed":      {label(5), command(0, 20), "mine bob"},
		"a command from before a label":           {label(5), command(0, 3), "finished ann"},
		"the same review":                         {review(label(5), 1), review(label(5), 1), "finished ann"},
		"the next review":                         {review(label(5), 1), review(label(5), 2), "mine bob"},
		"a review of a round that was superseded": {command(5, 20), review(label(5), 1), "finished ann"},
		"a review, with a label missed":           {command(5, 20), review(command(0, 20), 1), "mine bob"},
	} {
		t.Run(name, func(t *testing.T) {
			r, ending := &remote{T: t}, claim.Ending{Work: c.done, Trace: claim.Trace{Pull: 7, LastReview: 9}, Outcome: "failed"}
			r.take("ann", claim.Want{Work: c.done}, "mine ann")
			r.finish("ann", ending)
			if last := r.take("bob", claim.Want{Work: c.next}, c.want).Last; last != ending {
				t.Errorf("bob learns of %+v", last)
			}
			r.finish("bob", claim.Ending{Work: c.next})
			for _, work := range []claim.Work{c.done, c.next} {
				if result, _ := r.Take("cy", claim.Want{Work: work}, r.now); result.State != claim.Finished {
					t.Errorf("%+v would be done again", work)
				}
			}
		})
	}
}

func TestTheEndOfAnOldRoundLeavesTheNextItsClaim(t *testing.T) {
	r := &remote{T: t}
	r.take("bob", claim.Want{Work: label(6)}, "mine bob")
	r.take("bob", claim.Want{Work: label(5)}, "mine bob")
	r.finish("bob", claim.Ending{Work: label(5)})
	r.take("ann", claim.Want{Work: label(5)}, "finished bob")
	r.take("ann", claim.Want{Work: label(6)}, "held bob")
}

func TestStaleClaims(t *testing.T) {
	r := &remote{T: t, now: minute(0)}
	if expires := r.take("ann", claim.Want{Expires: minute(-5)}, "mine ann").Expires; !expires.Equal(minute(15)) {
		t.Errorf("a claim that waited out an outage lasts until %v", expires)
	}
	r.take("bob", claim.Want{StealAfter: 1}, "held ann")
	r.now = minute(35)
	r.take("bob", claim.Want{}, "held ann")
	r.take("bob", claim.Want{StealAfter: 3}, "held ann")
	r.take("bob", claim.Want{StealAfter: 2}, "mine bob")

	// Ann wakes up, and checks before she publishes.
	r.take("ann", claim.Want{}, "held bob")
	r.finish("ann", claim.Ending{})
	r.take("bob", claim.Want{}, "mine bob")
	r.take("ann", claim.Want{Force: true}, "mine ann")
}
