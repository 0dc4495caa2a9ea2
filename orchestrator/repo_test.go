package orchestrator

import (
	"context"
	"errors"
	"testing"

	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/internal/git/gittest"
	"sentinel/orchestrator/core"
	"sentinel/sources/github"
)

func TestACancelledRunLeavesItsRepositorysSettingsInForce(t *testing.T) {
	origin := gittest.New(t, gittest.Files{"a": ""}).Dir
	m, err := mirror.Open(mirror.Options{Dir: t.TempDir(), Origin: origin, Signing: config.Signing{Enforcement: config.SigningOff}})
	if err != nil {
		t.Fatal(err)
	}
	r, pastItsTime := newRepo(&shift{Project: &Project{}}, config.Repo{Address: origin}, core.Global{}), &settings{}
	r.connected.Store(&site{mirror: m})
	r.loaded.Store(pastItsTime)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.settings(ctx); !errors.Is(err, context.Canceled) || r.loaded.Load() != pastItsTime {
		t.Errorf("got %v, and the settings are now %v", err, r.loaded.Load())
	}
}

func TestRepositoriesThatGiveNoNameOrIDAreKeptApart(t *testing.T) {
	account, err := github.Connect(t.Context(), github.Settings{Env: []string{"GH_TOKEN=dummy", "GITHUB_API_URL=http://127.0.0.1"}})
	if err != nil {
		t.Fatal(err)
	}
	identify := func(name string) core.Repository {
		client, err := account.Client(name)
		if err != nil {
			t.Fatal(err)
		}
		return coreRepository(client, github.Repository{})
	}
	widgets, again, gadgets := identify("acme/widgets"), identify("Acme/Widgets"), identify("acme/gadgets")
	if widgets.Name != "acme/widgets" || widgets.ID <= 0 || widgets.ID != again.ID || widgets.ID == gadgets.ID {
		t.Errorf("got %+v, %+v and %+v", widgets, again, gadgets)
	}
}
