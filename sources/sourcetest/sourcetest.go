// Package sourcetest stands in for the orchestrator in the tests of a source.
package sourcetest

import (
	"context"
	"testing"

	"sentinel/sources"
	"sentinel/sources/github"
	"sentinel/sources/github/githubtest"
)

// Client talks to hub's repository on an account of its own, with no waits.
func Client(t testing.TB, hub *githubtest.Server) *github.Client {
	t.Helper()
	account, err := github.Connect(t.Context(), github.Settings{Env: hub.Env(), Speed: 100_000})
	if err != nil {
		t.Fatal(err)
	}
	client, err := account.Home()
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Poller is a source.
type Poller interface {
	Poll(ctx context.Context, active []sources.Key, emit func(sources.Batch) error) error
}

// Ledger has the last EventID of each key.
type Ledger map[sources.Key]int64

// Known is for a source's options.
func (l Ledger) Known(key sources.Key) int64 { return l[key] }

// Try polls once, records the triggers, and returns all batches as one.
func (l Ledger) Try(ctx context.Context, source Poller, active ...sources.Key) (all sources.Batch, err error) {
	err = source.Poll(ctx, active, func(b sources.Batch) error {
		for _, t := range b.Triggers {
			if t.Waiting == "" {
				l[t.Key] = t.EventID
			}
		}
		all = sources.Batch{Triggers: append(all.Triggers, b.Triggers...), Gone: append(all.Gone, b.Gone...), Commands: append(all.Commands, b.Commands...)}
		return nil
	})
	return all, err
}

// Poll is Try for a poll that must succeed.
func (l Ledger) Poll(t testing.TB, source Poller, active ...sources.Key) sources.Batch {
	t.Helper()
	all, err := l.Try(t.Context(), source, active...)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Quiet polls, and expects nothing.
func (l Ledger) Quiet(t testing.TB, source Poller, active ...sources.Key) {
	t.Helper()
	if b := l.Poll(t, source, active...); len(b.Triggers)+len(b.Gone)+len(b.Commands) > 0 {
		t.Fatalf("got %+v, want nothing", b)
	}
}

// Free is Quiet for a poll that must also use none of hub's quota.
func (l Ledger) Free(t testing.TB, hub *githubtest.Server, source Poller, active ...sources.Key) {
	t.Helper()
	quota, requests := hub.QuotaUsed(), len(hub.Requests())
	if l.Quiet(t, source, active...); hub.QuotaUsed() != quota {
		t.Fatalf("an idle poll used quota: %v", hub.Requests()[requests:])
	}
}
