package labels

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sentinel/sources"
	"sentinel/sources/github/githubtest"
)

var seeds = flag.Uint64("seeds", 1, "how many random scripts to play on each server")

func TestWhatTriggers(t *testing.T) {
	onEveryServer(t, func(t *testing.T, w *world) {
		empty := w.AddIssue(githubtest.Issue{Title: "no body", Labels: []string{"bug", "Agent-TODO: Fix"}})
		w.add("bug")
		w.CloseIssue(w.add(fix))
		w.Label(w.AddForkPull("patch"), fix)

		got := w.want(empty)[0]
		if got.Label != fix || got.Title != "no body" || got.Actor != maintainer || got.EventID == 0 || got.At.IsZero() || got.URL == "" {
			t.Errorf("got %+v", got)
		}
		w.AddComment(maintainer, empty, "a change, but no new label")
		w.want()
	})
}

func TestLabelAppliedAfresh(t *testing.T) {
	onEveryServer(t, func(t *testing.T, w *world) {
		n := w.add(fix)
		w.add(fix)
		first := w.want(n, n+1)[0]
		w.Label(n, fix)
		if again := w.want(n)[0]; again.EventID <= first.EventID {
			t.Errorf("the event went from %d to %d", first.EventID, again.EventID)
		}
		w.Label(n, fix)
		w.restart()
		w.want(n)
		w.want()
	})
}

func TestLabelAppliedAfreshLongBeforeARestart(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n, busy := w.add(fix), w.add()
	w.want(n)
	w.Label(n, fix)
	for range maxFeedPages * 100 {
		w.Label(busy, "bug")
	}
	w.restart()
	w.want(n)
	w.wantFree()
}

func TestSweepFindsWhatNoReplyShows(t *testing.T) {
	w := newWorld(t, githubtest.Options{Without: githubtest.Feed})
	n := w.add(fix)
	w.want(n)
	w.Label(n, fix)
	w.wantFree()
	w.source.swept = time.Now().Add(-2 * sweepEvery)
	w.want(n)
	w.wantFree()
}

func TestNewETagOverOldContentIsAChange(t *testing.T) {
	w := newWorld(t, githubtest.Options{Without: githubtest.Feed})
	n := w.add(fix)
	w.want(n)
	w.Label(n, fix)
	w.source.cache.Listings[fix][0].ETag = `"an earlier version"`
	w.want(n)
}

func TestIdlePollsAreFreeAndSeeTheNextIssue(t *testing.T) {
	for _, tc := range []struct {
		issues  int
		without githubtest.Feature
	}{{0, 0}, {100, githubtest.Feed}, {300, 0}, {400, 0}} {
		t.Run(fmt.Sprint(tc.issues), func(t *testing.T) {
			w := newWorld(t, githubtest.Options{Without: tc.without})
			var all []int
			for range tc.issues {
				all = append(all, w.add(fix))
			}
			w.want(all...)
			if tc.without == 0 && w.QuotaUsed() > 25 {
				t.Errorf("the first poll used %d requests", w.QuotaUsed())
			}
			w.wantFree()
			w.restart()
			w.wantFree()
			w.want(w.add(fix))
			w.wantFree()
		})
	}
}

func TestTheCacheIsDisposableAndTheLedgerRules(t *testing.T) {
	onEveryServer(t, func(t *testing.T, w *world) {
		all := []int{w.add(fix), w.add(fix), w.add(fix), w.add(fix)}
		w.want(all...)
		if info, err := os.Stat(w.file); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("got %v, %v", info, err)
		}
		for _, damage := range []string{"", "null", `{"listings":`} {
			if err := os.WriteFile(w.file, []byte(damage), 0o600); err != nil {
				t.Fatal(err)
			}
			w.restart()
			w.want()
		}
		clear(w.known)
		w.restart()
		w.want(all...)
	})
}

func TestPiecesComeEarlyAndKeepAnIssueTogether(t *testing.T) {
	onEveryServer(t, func(t *testing.T, w *world) {
		for range 25 {
			w.add(fix, replicate)
		}
		full := errors.New("disk full")
		var first []sources.Trigger
		err := w.source.Poll(t.Context(), nil, func(b sources.Batch) error {
			first = b.Triggers
			return full
		})
		if !errors.Is(err, full) || len(first) != 2*firstPiece || first[len(first)-1].Issue != firstPiece {
			t.Fatalf("got %v after %d triggers", err, len(first))
		}
		if got := len(w.poll().Triggers); got != 50 {
			t.Errorf("after a failed emit, %d triggers came", got)
		}
	})
}

func TestTriggersComeInTheOrderOfLabelling(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	var order []int
	for range 3 * firstPiece {
		order = slices.Insert(order, 0, w.add())
	}
	for _, n := range order {
		w.Label(n, fix)
	}
	w.want(order...)
}

func TestGone(t *testing.T) {
	onEveryServer(t, func(t *testing.T, w *world) {
		ends := map[string]func(int){
			"closed": w.CloseIssue, "deleted": w.Delete, "transferred": w.Transfer,
			"removed": func(n int) { w.Unlabel(n, fix) },
		}
		for reason, end := range ends {
			n := w.add(fix)
			w.want(n)
			key := sources.Key{Issue: n, Label: fix}
			if gone := w.poll(key).Gone; gone != nil {
				t.Fatalf("got %v too early", gone)
			}
			end(n)
			if gone := w.poll(key).Gone; len(gone) != 1 || gone[0].Key != key || !strings.Contains(gone[0].Reason, reason) {
				t.Errorf("%s: got %v", reason, gone)
			}
		}
	})
}

func TestNoFailureReadsAsGone(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"502":         {Kind: githubtest.Refuse},
		"revoked":     {Kind: githubtest.Refuse, Status: 401},
		"lost access": {Kind: githubtest.Refuse, Status: 404},
		"issues off":  {Kind: githubtest.Refuse, Status: 410},
		"empty":       {Kind: githubtest.EmptyBody},
		"limit":       {Kind: githubtest.PrimaryLimit, Wait: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			n := w.add(fix)
			w.want(n)
			lift := w.Inject(fault)
			if b, err := w.try(sources.Key{Issue: n, Label: fix}); err == nil || b.Gone != nil {
				t.Fatalf("got %v, %v", b, err)
			}
			lift()
			w.Label(n, fix)
			w.restart()
			w.want(n)
		})
	}
}

func TestShiftingPagesLoseNothing(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	for range 150 {
		w.add(fix)
	}
	w.Inject(githubtest.Fault{Path: "page=2&per_page=100&sort", Times: 1, Before: func() { w.CloseIssue(1) }})
	skipped := sources.Key{Issue: 101, Label: fix}
	if b := w.poll(skipped); b.Gone != nil || w.known[skipped] != 0 {
		t.Fatalf("gone: %v, or the pages did not shift", b.Gone)
	}
	w.want(skipped.Issue)
}

func TestRenamedRepository(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	n := w.add(fix)
	w.want(n)
	w.Rename("newco/gadgets")
	w.add(fix)
	if b := w.poll(sources.Key{Issue: n, Label: fix}); b.Gone != nil || len(b.Triggers) != 1 {
		t.Fatalf("got %+v", b)
	}
	w.want()
	w.wantFree()
}

func TestOneUnreadableIssueHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, servers["no feed"])
	broken, fine := w.add(fix), w.add(fix)
	lift := w.Inject(githubtest.Fault{Kind: githubtest.Refuse, Path: fmt.Sprintf("/issues/%d/events", broken)})
	if b, err := w.try(); err == nil || len(b.Triggers) != 1 || b.Triggers[0].Issue != fine {
		t.Fatalf("got %v, %v", b, err)
	}
	lift()
	w.want(broken)
}

// TestEveryLabellingComesOnce scripts people at random against a server that
// fails every other request, with restarts in between.
func TestEveryLabellingComesOnce(t *testing.T) {
	for seed := range *seeds {
		onEveryServer(t, func(t *testing.T, w *world) {
			dice := rand.New(rand.NewPCG(seed, 0))
			const issues = 15
			for range issues {
				w.add()
			}
			w.SetFlaky(seed, 0.5)
			on, seen := map[sources.Key]bool{}, map[int64]bool{}
			var active []sources.Key
			poll := func() {
				b, _ := w.try(active...)
				for _, trigger := range b.Triggers {
					if seen[trigger.EventID] || trigger.Refusal != "" || !on[trigger.Key] {
						t.Fatalf("seed %d: got %+v", seed, trigger)
					}
					seen[trigger.EventID] = trigger.Waiting == ""
				}
				if i := slices.IndexFunc(b.Gone, func(g sources.Gone) bool { return on[g.Key] }); i >= 0 {
					t.Fatalf("seed %d: %v is not gone", seed, b.Gone[i])
				}
			}
			for range 80 {
				key := sources.Key{Issue: 1 + dice.IntN(issues), Label: []string{fix, replicate}[dice.IntN(2)]}
				switch dice.IntN(8) {
				case 0:
					w.restart()
				case 1, 2:
					poll()
				case 3:
					w.Unlabel(key.Issue, replicate)
					w.Unlabel(key.Issue, fix)
					on[sources.Key{Issue: key.Issue, Label: fix}], on[sources.Key{Issue: key.Issue, Label: replicate}] = false, false
				default:
					w.Label(key.Issue, key.Label)
					on[key], active = true, append(active, key)
				}
			}
			w.SetFlaky(0, 0)
			poll()
			for key, labelled := range on {
				if id, err := w.source.LabelEvent(t.Context(), key); err != nil || labelled && w.known[key] != id || !labelled && id != 0 {
					t.Errorf("seed %d: %v is at event %d, not %d: %v", seed, key, w.known[key], id, err)
				}
			}
		})
	}
}
