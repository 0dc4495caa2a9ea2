package tracker_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/claim/tracker"
	"sentinel/dispatch/mirror"
	"sentinel/internal/git/gittest"
)

const key = "42/agent-todo: fix"

func newOrigin(t testing.TB) *gittest.Repo {
	gittest.Home(t, "")
	return gittest.New(t, gittest.Files{"a": "1"}).Bare()
}

// sentinel starts one with an empty state folder.
func sentinel(t testing.TB, address, owner string) *tracker.Tracker {
	t.Helper()
	m, err := mirror.Open(mirror.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return tracker.New(m, address, owner)
}

func round(n int64) claim.Want {
	return claim.Want{Work: claim.Work{Event: n}, Expires: time.Now().Add(time.Hour)}
}

func take(t testing.TB, c *tracker.Tracker, key string, w claim.Want) string {
	t.Helper()
	r, err := c.Take(t.Context(), key, w)
	if err != nil {
		t.Error(err)
	}
	return strings.TrimSpace(fmt.Sprint(r.State, " ", r.Holder, " ", r.Last.Outcome))
}

func expect(t *testing.T, c *tracker.Tracker, w claim.Want, want string) {
	t.Helper()
	if got := take(t, c, key, w); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func finish(t *testing.T, c *tracker.Tracker, round int64, outcome string) {
	t.Helper()
	if err := c.Finish(t.Context(), key, claim.Ending{Work: claim.Work{Event: round}, Outcome: outcome}); err != nil {
		t.Fatal(err)
	}
}

func TestRoundsRunOnce(t *testing.T) {
	origin := newOrigin(t)
	ann, bob := sentinel(t, origin.Dir, "ann"), sentinel(t, origin.Dir, "bob")
	expect(t, ann, round(5), "mine ann")
	renewal := round(5)
	expect(t, sentinel(t, origin.Dir, "ann"), renewal, "mine ann")
	if r, err := bob.Take(t.Context(), strings.ToUpper(key), round(6)); r.State != claim.Held || r.Holder != "ann" || !r.Expires.Equal(renewal.Expires) {
		t.Fatalf("got %+v, %v", r, err)
	}
	finish(t, ann, 5, "succeeded")
	finish(t, ann, 5, "succeeded")
	expect(t, bob, round(5), "finished ann succeeded")
	expect(t, sentinel(t, origin.Dir, "ann"), round(5), "finished ann succeeded")
	expect(t, bob, round(6), "mine bob succeeded")
	origin.Git("fsck", "--strict")
}

func TestAHolderLearnsThatItsClaimWasTaken(t *testing.T) {
	origin := newOrigin(t)
	ann, bob := sentinel(t, origin.Dir, "ann"), sentinel(t, origin.Dir, "bob")
	force := round(1)
	force.Force = true
	expect(t, ann, round(1), "mine ann")
	expect(t, bob, force, "mine bob")
	expect(t, ann, round(1), "held bob")
	finish(t, ann, 1, "cancelled")
	expect(t, bob, round(1), "mine bob")
}

func TestEachKeyHasOneWinner(t *testing.T) {
	origin := newOrigin(t)
	origin.Git("config", "core.filesRefLockTimeout", "-1") // a winner may be slow to let go of its lock
	var wins [20]atomic.Int64
	var racers sync.WaitGroup
	for _, owner := range []string{"ann", "bob", "cy"} {
		c := sentinel(t, origin.Dir, owner)
		for i := range wins {
			racers.Go(func() {
				if take(t, c, fmt.Sprint(i, "/ü ..*"), round(1)) == "mine "+owner {
					wins[i].Add(1)
				}
			})
		}
	}
	racers.Wait()
	for i := range wins {
		if n := wins[i].Load(); n != 1 {
			t.Errorf("key %d has %d winners", i, n)
		}
	}
}

func TestLostReplies(t *testing.T) {
	origin := newOrigin(t)
	var outage, down atomic.Bool
	url := origin.Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		switch {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case gittest.IsPush(req):
			down.Store(outage.Load())
			gittest.LoseReply(w, req, git)
		default:
			git.ServeHTTP(w, req)
		}
	})
	ann, bob := sentinel(t, url, "ann"), sentinel(t, origin.Dir, "bob")
	outage.Store(true)
	if r, err := ann.Take(t.Context(), key, round(1)); err == nil || mirror.Permanent(err) {
		t.Fatalf("with no way to know: got %+v, %v", r, err)
	}
	expect(t, bob, round(1), "held ann")
	outage.Store(false)
	down.Store(false)
	expect(t, ann, round(1), "mine ann")
	finish(t, ann, 1, "succeeded")
	expect(t, bob, round(1), "finished ann succeeded")
}

func TestRemoteThatForbidsClaims(t *testing.T) {
	origin := newOrigin(t)
	origin.Write(gittest.Files{"hooks/pre-receive": "#!/bin/sh\nexit 1\n"})
	if _, err := sentinel(t, origin.Dir, "ann").Take(t.Context(), key, round(1)); !mirror.Permanent(err) {
		t.Errorf("got %v", err)
	}
}

func TestUnreadableClaimIsLeftAlone(t *testing.T) {
	origin := newOrigin(t)
	ann := sentinel(t, origin.Dir, "ann")
	expect(t, ann, round(1), "mine ann")
	ref := origin.Git("for-each-ref", "--format=%(refname)", "refs/sentinel/")
	origin.Git("update-ref", ref, origin.Git("commit-tree", "-m", `{"format":2}`, ref+"^{tree}"))
	if _, err := ann.Take(t.Context(), key, round(1)); !strings.Contains(fmt.Sprint(err), "upgrade sentinel") {
		t.Errorf("got %v", err)
	}
	origin.Git("update-ref", "-d", ref)
	expect(t, ann, round(1), "mine ann")
}

func TestCancelledCallEndsItsPush(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var first sync.Once
	ann := sentinel(t, newOrigin(t).Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		first.Do(func() { cancel(); <-req.Context().Done() })
		git.ServeHTTP(w, req)
	}), "ann")
	if _, err := ann.Take(ctx, key, round(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect(t, ann, round(1), "mine ann")
}

// BenchmarkTakeHundred takes 100 claims at once, against one plain push.
func BenchmarkTakeHundred(b *testing.B) {
	gittest.Home(b, "")
	var floor time.Duration
	for b.Loop() {
		b.StopTimer()
		person := gittest.New(b, gittest.Files{"a": "1"})
		c := sentinel(b, person.Origin().Dir, "ann")
		person.Commit("Next", nil)
		start := time.Now()
		person.Git("push", "origin", "main")
		floor += time.Since(start)
		b.StartTimer()

		var callers sync.WaitGroup
		for i := range 100 {
			callers.Go(func() { take(b, c, fmt.Sprint(i), round(1)) })
		}
		callers.Wait()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(floor), "x-push")
}
