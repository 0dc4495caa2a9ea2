package all

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"sentinel/internal/config"
	"sentinel/sources"
	"sentinel/sources/github"
	"sentinel/sources/github/githubtest"
	"sentinel/sources/sourcetest"
)

const fix = "agent-todo: fix"

func defaults(t testing.TB) config.Sentinel {
	c, err := config.Load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return c.Sentinel
}

// everything turns every source on, and has had its first poll.
func everything(t *testing.T, without githubtest.Feature) (*githubtest.Server, Setup, Set, sourcetest.Ledger) {
	hub, ledger := githubtest.New(githubtest.Options{Without: without}), sourcetest.Ledger{}
	t.Cleanup(hub.Close)
	s := Setup{Client: sourcetest.Client(t, hub), Config: defaults(t), CacheDir: t.TempDir(), Known: ledger.Known}
	s.Config.CI.Enabled, s.Config.Scheduled = true, []config.Sweep{{Name: "leap", Schedule: "0 0 29 2 *"}}
	set := Open(s)
	ledger.Quiet(t, set)
	return hub, s, set, ledger
}

func TestEachSourceHasItsOwnKeysAndFailures(t *testing.T) {
	hub, _, set, ledger := everything(t, 0)
	hub.AddIssue(githubtest.Issue{Labels: []string{fix}})
	hub.AddComment(githubtest.Maintainer, hub.AddIssue(githubtest.Issue{}), "/sentinel fix")
	hub.AddRun(githubtest.Run{Result: "failure"})
	lift := hub.Inject(githubtest.Fault{Kind: githubtest.Refuse, Path: "/actions/"})
	first, err := ledger.Try(t.Context(), set)
	if lift(); err == nil {
		t.Error("the failure was not reported")
	}
	var active []sources.Key
	for _, trigger := range append(first.Triggers, ledger.Poll(t, set).Triggers...) {
		active = append(active, trigger.Key)
	}
	want := []sources.Key{{Issue: 1, Label: fix}, {Source: "comment", Issue: 2, Label: fix}, {Source: "ci", Name: "ci.yml", Label: "ci: general"}}
	if !slices.Equal(active, want) {
		t.Fatalf("got %+v", active)
	}
	ledger.Free(t, hub, set, active...)
}

func TestAMissingEndpointLeavesItsSourceIdle(t *testing.T) {
	hub, _, set, ledger := everything(t, githubtest.CommentFeed|githubtest.Actions|githubtest.Feed)
	ledger.Free(t, hub, set)
}

func TestASourceThatWasOffHasNoBacklog(t *testing.T) {
	hub, s, _, ledger := everything(t, 0)
	off := s
	off.Config.Comments.Enabled = false
	hub.AddComment(githubtest.Maintainer, hub.AddIssue(githubtest.Issue{}), "/sentinel fix")
	ledger.Quiet(t, Open(off))
	ledger.Quiet(t, Open(s))
}

// fifty returns a function that polls that many idle repositories at once.
func fifty(t testing.TB) (*githubtest.Server, func()) {
	hub := githubtest.New(githubtest.Options{})
	t.Cleanup(hub.Close)
	account, err := github.Connect(t.Context(), github.Settings{Env: hub.Env(), Speed: 100_000})
	if err != nil {
		t.Fatal(err)
	}
	var sets []Set
	for i := range 50 {
		repo := hub.AddRepo(githubtest.Options{Repo: fmt.Sprint("r", i)})
		repo.AddComment(githubtest.Stranger, repo.AddIssue(githubtest.Issue{Labels: []string{"bug"}}), "hello")
		client, _ := account.Client(fmt.Sprint("acme/r", i))
		sets = append(sets, Open(Setup{Client: client, Config: defaults(t), CacheDir: t.TempDir()}))
	}
	poll := func() {
		var all sync.WaitGroup
		for _, set := range sets {
			all.Go(func() {
				if err := set.Poll(t.Context(), nil, func(b sources.Batch) error { return fmt.Errorf("got %+v", b) }); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
	poll()
	return hub, poll
}

func TestFiftyIdleRepositoriesUseNoQuota(t *testing.T) {
	hub, poll := fifty(t)
	quota, requests := hub.QuotaUsed(), len(hub.Requests())
	if poll(); hub.QuotaUsed() != quota || len(hub.Requests())-requests != 50*4 {
		t.Errorf("%d requests used %d of the quota", len(hub.Requests())-requests, hub.QuotaUsed()-quota)
	}
}

func BenchmarkIdlePollOfFiftyRepositories(b *testing.B) {
	hub, poll := fifty(b)
	quota, requests := hub.QuotaUsed(), len(hub.Requests())
	for b.Loop() {
		poll()
	}
	b.ReportMetric(float64(hub.QuotaUsed()-quota)/float64(b.N), "quota/op")
	b.ReportMetric(float64(len(hub.Requests())-requests)/float64(b.N), "requests/op")
}
