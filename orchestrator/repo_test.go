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

func TestARepositoryThatGivesNoNameKeepsTheConfiguredOne(t *testing.T) {
	account, err := github.Connect(t.Context(), github.Settings{Env: []string{"GH_TOKEN=dummy", "GITHUB_API_URL=http://127.0.0.1"}})
	if err != nil {
		t.Fatal(err)
	}
	client, err := account.Client("acme/widgets")
	if err != nil {
		t.Fatal(err)
	}
	if name := coreRepository(client, github.Repository{ID: 7}).Name; name != "acme/widgets" {
		t.Errorf("its name is %q", name)
	}
}
